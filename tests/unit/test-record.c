/* The orders in a node's Extra, and the report in its Comment. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "common/slurm/report.h"
#include "pool/desk.h"
#include "pool/hostlist.h"

/* Last, as its fail() is a macro. */
#include <cmocka.h>

#define NOW ((time_t)1798977600) /* Sunday 2027-01-03, 12:00 UTC */

static void orders_come_and_go_and_the_sites_text_stays(void **state)
{
    static const char *const extras[] = {
        "",
        "asset 17",
        "{\"a\": 0.10, \"big\": 123456789012345678901234567890 }\n",
        "{\"slurm-yield\": \"0.1\", \"apps\": {\"slurm-yield\": {\"x\": 1}}}",
        "[1, 2]",
        "{ not json, }",
        "bad \xff bytes ",
    };
    json_auto_t *first = json_pack("{sb}", "hold", true);
    json_auto_t *second = json_pack("{s{ss}}", "set", "programs.names", "z\xc3\xb6}\"m");
    json_auto_t *none = json_object();

    for (size_t i = 0; i < LENGTH(extras); i++) {
        AUTO_FREE char *once = orders_write(extras[i], first);
        AUTO_FREE char *twice = orders_write(once, second);
        AUTO_FREE char *cleared = orders_write(twice, none);
        json_auto_t *read = orders_read(twice);
        json_auto_t *before = json_loads(extras[i], JSON_DECODE_INT_AS_REAL, NULL);
        json_auto_t *after = json_loads(twice, JSON_DECODE_INT_AS_REAL, NULL);

        assert_true(json_equal(read, second));
        assert_string_equal(cleared, extras[i]);
        assert_int_equal(json_is_object(after), json_is_object(before) || !extras[i][0]);
    }
}

static void orders_are_found_after_the_site_has_rewritten_the_object(void **state)
{
    const char *extra = "{ \"slurm-yield\" : { \"hold\": 99, \"format\": 1 } , \"rack\": 4 }";
    json_auto_t *orders = orders_read(extra);
    json_auto_t *none = json_object();
    AUTO_FREE char *cleared = orders_write(extra, none);

    assert_int_equal(orders_hold(orders), 99);
    assert_string_equal(cleared, "{  \"rack\": 4 }");
}

static void damaged_later_and_overlong_orders_are_refused(void **state)
{
    json_auto_t *cut = orders_read("{\"slurm-yield\":{\"format\":1,\"ho");
    json_auto_t *later = orders_read("{\"slurm-yield\":{\"format\":2}}");
    AUTO_FREE char *filler = text_format("%*s", MAX_ORDERS, "");
    json_auto_t *overlong = json_pack("{s{ss}}", "set", "hours.work", filler);

    assert_true(json_is_null(cut) && json_is_null(later));
    assert_null(orders_write("", overlong));
}

static void a_report_replaces_the_last_and_keeps_the_sites_text(void **state)
{
    struct report report = {0}, read;

    report_begin(&report, &(struct decision){ACTION_PAUSE, REASON_HOURS, NOW + 60}, NULL, 0, NOW);
    report_add_trouble(&report, "settings");
    tally_add(&report.tally, 20000, 30);
    AUTO_FREE char *once = report_write(&report, "room [12]");
    text_append(&once, " and more");
    AUTO_FREE char *twice = report_write(&report, once);
    AUTO_FREE char *cleared = report_write(&(struct report){0}, twice);

    assert_true(report_read(&read, twice) && report_same(&read, &report));
    assert_int_equal(read.until, NOW + 60);
    assert_int_equal(tally_lent(&read.tally, 20000), 30);
    assert_string_equal(cleared, "room [12] and more");
    for (size_t length = strlen(twice); length-- > 0;) {
        twice[length] = '\0';
        assert_false(report_read(&read, twice));
    }
}

static void a_report_does_not_tell_the_triggers_apart(void **state)
{
    struct report first = {0}, other = {0};

    report_begin(&first, &(struct decision){ACTION_PAUSE, REASON_INPUT, NOW + 600}, NULL, 0, NOW);
    for (enum reason reason = REASON_STARTING; reason < REASON_HOURS; reason++) {
        report_begin(&other, &(struct decision){ACTION_PAUSE, reason, NOW + reason}, NULL, 0, NOW);
        assert_true(report_same(&first, &other));
    }
}

static void the_week_begins_on_monday_and_old_days_fall_out(void **state)
{
    struct desk desk = {0};
    int64_t sunday = NOW / DAY_SECONDS;

    for (int64_t day = sunday - 20; day <= sunday + 1; day++)
        tally_add(&desk.report.tally, day, 3600);
    assert_int_equal(desk.report.tally.first, sunday - 20);
    assert_int_equal(desk_lent_this_week(&desk, sunday + 1), 3600);
    assert_int_equal(desk_lent_this_week(&desk, sunday), 6 * 3600);
    assert_int_equal(desk_lent_this_week(&desk, sunday + 8), 0);
}

static void a_machine_that_was_switched_off_is_no_trouble_until_it_is_back(void **state)
{
    struct report report = {0};

    report_begin(&report, &(struct decision){ACTION_EVICT, REASON_SHUTDOWN}, NULL, 0, NOW);
    AUTO_FREE char *comment = report_write(&report, NULL);
    CLEANUP(desk_done) struct desk down = {0};
    CLEANUP(desk_done) struct desk up = {0};

    desk_read(&down, &(node_info_t){.comment = comment, .node_state = NODE_STATE_DOWN}, NOW + 9000);
    desk_read(&up, &(node_info_t){.comment = comment, .node_state = NODE_STATE_IDLE}, NOW + 9000);
    assert_string_equal(desk_state(&down), "off");
    assert_string_equal(down.report.trouble, "");
    assert_string_equal(up.report.trouble, "agent-silent");
}

static void hostlists_are_checked_before_slurm_sees_them(void **state)
{
    static const char *const bad[] = {
        "", ",", "a[", "a]", "a[]", "a[2-1]", "a[1-]", "a[x]", "a[1-999][1-999]", "a;b", "a[[1]]",
    };
    CLEANUP(hosts_done) struct hosts hosts = {0};

    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_int_equal(hosts_parse(bad[i], &hosts, NULL), -EINVAL);
    assert_int_equal(hosts_parse("desk[09-11], desk10,lab", &hosts, NULL), 0);
    assert_string_equal(hosts.ranged, "desk[09-11],lab");
    assert_true(hosts.count == 4 && hosts_have(&hosts, "desk09") && !hosts_have(&hosts, "desk9"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_come_and_go_and_the_sites_text_stays),
        cmocka_unit_test(orders_are_found_after_the_site_has_rewritten_the_object),
        cmocka_unit_test(damaged_later_and_overlong_orders_are_refused),
        cmocka_unit_test(a_report_replaces_the_last_and_keeps_the_sites_text),
        cmocka_unit_test(a_report_does_not_tell_the_triggers_apart),
        cmocka_unit_test(the_week_begins_on_monday_and_old_days_fall_out),
        cmocka_unit_test(a_machine_that_was_switched_off_is_no_trouble_until_it_is_back),
        cmocka_unit_test(hostlists_are_checked_before_slurm_sees_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
