#include "pool/margin/plan.h"
#include "tests/bench/margin/replay.h"
#include "tests/unit/time-helpers.h"

#define NOON ((time_t)1799064000)
#define AN_HOUR ((time_t)3600)
#define A_WEEK (AN_HOUR * WEEK_HOURS)
#define MARGIN(count)                                                                              \
    {                                                                                              \
        {                                                                                          \
            {count, count}, 100 * SEC                                                              \
        }                                                                                          \
    }

/* A letter for each node's standing, in the enum's order; `F` is free but may not sleep. `in` has a
 * digit for each node, with its bits of margins. Gives + for a wake, - for a sleep, and else a dot.
 */
static const char *orders(struct margin margins[], size_t count, const char *standings,
                          const char *in, time_t after)
{
    static const char letters[] = "fbwadohx";
    static char result[16];
    struct margin_node nodes[sizeof result];
    size_t length = strlen(standings);

    for (size_t i = 0; i < length; i++)
        nodes[i] = (struct margin_node){
            .margins = in ? (uint64_t)(in[i] - '0') : 1,
            .standing = (enum standing)(strchr(letters, standings[i] | ' ') - letters),
            .may_sleep = standings[i] == 'f',
        };
    margins_plan(margins, count, nodes, length, NOON + after);
    for (size_t i = 0; i < length; i++)
        result[i] = ".+-"[nodes[i].order];
    result[length] = '\0';
    return result;
}

static void test_only_sleepers_are_woken_and_only_as_needed(void **state)
{
    struct margin margin = MARGIN(3);

    assert_string_equal(orders(&margin, 1, "fbaaa", NULL, 0), "..++.");
    assert_string_equal(orders(&margin, 1, "fbwwa", NULL, 1), ".....");
    assert_string_equal(orders(&margin, 1, "fbwxa", NULL, 2), "....+");
    assert_string_equal(orders(&margin, 1, "dohxa", NULL, 3), "....+");
    margin_done(&margin);
}

static void test_each_surplus_node_must_last_by_itself(void **state)
{
    struct margin margin = MARGIN(1);

    assert_string_equal(orders(&margin, 1, "ffb", NULL, 0), "...");
    assert_string_equal(orders(&margin, 1, "fbb", NULL, 50), "...");
    assert_string_equal(orders(&margin, 1, "ffb", NULL, 60), "...");
    assert_string_equal(orders(&margin, 1, "fff", NULL, 159), "...");
    assert_string_equal(orders(&margin, 1, "fff", NULL, 160), "..-");
    assert_string_equal(orders(&margin, 1, "ffd", NULL, 258), "...");
    assert_string_equal(orders(&margin, 1, "fFa", NULL, 259), "-..");
    margin_done(&margin);
}

static void test_overlapping_margins_share_nodes_and_rob_nobody(void **state)
{
    struct margin margins[] = {MARGIN(1), MARGIN(1)};

    assert_string_equal(orders(margins, 2, "aaaa", "1230", 0), "..+.");
    assert_string_equal(orders(margins, 2, "ffff", "1230", 1), "....");
    assert_string_equal(orders(margins, 2, "ffff", "1230", 101), "--..");
    assert_string_equal(orders(margins, 2, "Ff", "13", 200), "..");
    assert_string_equal(orders(margins, 2, "Ff", "13", 900), "..");
    margin_done(&margins[0]);
    margin_done(&margins[1]);
}

static void test_the_margin_follows_the_bursts_of_that_hour(void **state)
{
    const struct range range = {1, 8};
    struct forecast forecast = {0}, restored = {0};

    assert_int_equal(forecast_margin(&forecast, range, NOON), 8);
    /* Six nodes at once at noon; in the next hour as many, but one by one. */
    for (time_t at = 0; at <= 2 * AN_HOUR; at += 60)
        forecast_note(&forecast, at < 600 ? 0 : at < AN_HOUR ? 6 : (unsigned)(at / 600), NOON + at);
    assert_int_equal(forecast_margin(&forecast, range, NOON + A_WEEK), 6);
    assert_int_equal(forecast_margin(&forecast, (struct range){1, 4}, NOON + A_WEEK), 4);
    assert_int_equal(forecast_margin(&forecast, range, NOON + A_WEEK + AN_HOUR), 1);

    forecast_note(&forecast, 0, NOON + A_WEEK);
    assert_true(forecast_note(&forecast, 0, NOON + A_WEEK + AN_HOUR));
    json_auto_t *stored = forecast_to_json(&forecast);
    forecast_from_json(&restored, stored);
    assert_int_equal(forecast_margin(&restored, range, NOON), 3);
    assert_int_equal(forecast_margin(&restored, range, NOON - AN_HOUR), 8);
}

static void test_a_week_waits_less_than_with_a_timer_for_far_less_than_full_power(void **state)
{
    struct replay_result timer = replay(&(struct power_policy){.suspend_time = 600}, 1);
    struct replay_result margin =
        replay(&(struct power_policy){.margin = {{2, 8}, 10 * MINUTE}}, 1);

    assert_int_equal(margin.jobs, timer.jobs);
    assert_true(margin.mean_wait < timer.mean_wait / 2);
    assert_true(margin.node_hours < REPLAY_NODES * WEEK_HOURS / 3.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_sleepers_are_woken_and_only_as_needed),
        cmocka_unit_test(test_each_surplus_node_must_last_by_itself),
        cmocka_unit_test(test_overlapping_margins_share_nodes_and_rob_nobody),
        cmocka_unit_test(test_the_margin_follows_the_bursts_of_that_hour),
        cmocka_unit_test(test_a_week_waits_less_than_with_a_timer_for_far_less_than_full_power),
    };

    setenv("TZ", "UTC", true);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
