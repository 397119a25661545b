#include <sys/stat.h>

#include "agent/share/overrides.h"
#include "agent/share/rules.h"
#include "common/policy/booking.h"
#include "common/settings/values.h"
#include "tests/unit/policy-helpers.h"

#define GIB (1024 * MIB)

static void test_a_job_is_owed_only_what_others_took(void **state)
{
    static const struct {
        unsigned runnable, cores;
        double got, others, part;
    } rows[] = {
        {4, 4, 0, 8, 1},    /* starved */
        {4, 4, 2, 6, 0.5},  /* half starved */
        {1, 4, 1, 7, 0},    /* uses less than it asked for */
        {16, 4, 4, 4, 0},   /* has more threads than cores */
        {0, 4, 0, 8, 0},    /* sleeps */
        {4, 4, 2, 1, 0.25}, /* also held back by other jobs */
    };

    for (size_t i = 0; i < LENGTH(rows); i++)
        assert_true(starved_part(rows[i].runnable, rows[i].cores, rows[i].got, rows[i].others) ==
                    rows[i].part);
}

static void test_the_victim_frees_enough_at_the_least_loss(void **state)
{
    struct job old = {.view = {.run_time = 9000, .cores = 1}};
    struct job wide = {.view = {.running_since = WALL - 600, .cores = 8}};
    struct job young = {.view = {.run_time = 1200, .cores = 1}};
    struct job tiny = {.view = {.run_time = 1, .cores = 1}};
    const struct candidate all[] = {{&tiny, MIB}, {&old, 8 * GIB}, {&young, GIB}, {&wide, 2 * GIB}};
    const struct now now = {WALL, MONO};

    assert_ptr_equal(choose_victim(all, LENGTH(all), MIB, now), &tiny);
    assert_ptr_equal(choose_victim(all, LENGTH(all), GIB, now), &young);
    assert_ptr_equal(choose_victim(all, LENGTH(all), 2 * GIB, now), &wide);
    assert_ptr_equal(choose_victim(all, LENGTH(all), 99 * GIB, now), &old);
    assert_null(choose_victim(all, 0, GIB, now));
    wide.lost = 9 * MINUTE;
    assert_ptr_equal(choose_victim(all, LENGTH(all), GIB, now), &wide);
}

static void test_memory_is_watched_closely_only_when_it_is_near(void **state)
{
    assert_true(memory_patience(MIB, 0, true) >= TICK);
    assert_true(memory_patience(8 * GIB, 0, false) >= TICK);
    assert_int_equal(memory_patience(2 * GIB, 0, false), SEC);
    assert_int_equal(memory_patience(GIB, GIB, true), SEC / 2);
    assert_true(memory_patience(0, GIB, false) > 0);
}

static enum cause gpu_cause(struct situation situation, struct job job)
{
    job.here = true;
    job.view.state = SEEN_RUNNING;
    situation.evict_after = USEC_NEVER;
    plan(&situation, &job, 1);
    return job.target.cause;
}

static void test_only_a_firm_pause_evicts_a_gpu_job(void **state)
{
    const struct situation firm = {{ACTION_PAUSE, REASON_INPUT}, .evict_gpu_jobs = true};
    const struct situation others[] = {
        {{ACTION_PAUSE, REASON_INPUT}},
        {{ACTION_PAUSE, REASON_INPUT}, .evict_gpu_jobs = true, .nudge = true},
        {{ACTION_PAUSE, REASON_STARTING}, .evict_gpu_jobs = true},
        {{ACTION_PAUSE, REASON_UNWATCHED}, .evict_gpu_jobs = true},
        {{ACTION_DRAIN, REASON_INPUT}, .evict_gpu_jobs = true},
    };

    assert_int_equal(gpu_cause(firm, (struct job){.view.gpus = 1}), CAUSE_OWNER);
    assert_int_equal(gpu_cause(firm, (struct job){0}), CAUSE_NONE);
    assert_int_equal(gpu_cause(firm, (struct job){.view.gpus = 1, .own = true}), CAUSE_NONE);
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_int_equal(gpu_cause(others[i], (struct job){.view.gpus = 1}), CAUSE_NONE);
}

static void test_kept_cores_are_always_booked_over_a_year_ahead(void **state)
{
    struct settings settings = usual_settings();
    struct bookings bookings = {.next = WALL};

    settings.keep.cores = 2;
    for (int term = 0; term < 10; term++) {
        time_t now = bookings.next;

        plan_bookings(&bookings, &(struct choices){0}, &settings, 0, now);
        assert_int_equal(bookings.count, 1);
        assert_int_equal(bookings.list[0].cores, 2);
        assert_true(bookings.list[0].from <= now && bookings.next > now);
        assert_true(bookings.list[0].until > bookings.next + (time_t)(366 * DAY / SEC));
    }
}

static void test_amounts_to_keep(void **state)
{
    static const struct {
        const struct value_type *type;
        const char *typed, *written;
    } rows[] = {
        {&value_memory, "25 %", "25%"},
        {&value_memory, "4 GB", "4G"},
        {&value_memory, "1.5g", "1536M"},
        {&value_memory, "none", "0"},
        {&value_memory, "4096", NULL},
        {&value_memory, "101%", NULL},
        {&value_memory, "-1G", NULL},
        {&value_memory, "65T", NULL},
        {&value_whole_cores, "2 cores", "2"},
        {&value_whole_cores, "1.5", NULL},
        {&value_whole_cores, "-1", NULL},
        {&value_whole_cores, "25%", NULL},
        {&value_pause_or_evict, "Evict", "evict"},
        {&value_pause_or_evict, "drain", NULL},
    };

    for (size_t i = 0; i < LENGTH(rows); i++) {
        struct amount field = {0};
        int r = value_parse(rows[i].type, rows[i].typed, &field, NULL);
        AUTO_FREE char *written = r < 0 ? NULL : rows[i].type->format(&field);

        assert_string_equal(written ? written : "refused",
                            rows[i].written ? rows[i].written : "refused");
    }
}

static void assert_holds(const char *path, const char *value)
{
    char text[32];

    file_read(text, sizeof text, "%s", path);
    assert_string_equal(text, value);
}

static void test_overrides_put_back_the_last_wish_of_others(void **state)
{
    char folder[] = "/tmp/overrides-XXXXXX";
    AUTO_FREE char *path = text_format("%s/low", (char *)must(mkdtemp(folder)));
    sd_event *event = NULL;

    assert_int_equal(mknod(path, S_IFREG | 0600, 0), 0);
    assert_true(sd_event_new(&event) >= 0);
    file_write("5", "%s", path);
    struct overrides *overrides = overrides_new(event, folder);
    overrides_want_at_least(overrides, folder, "low", 10);
    overrides_want(overrides, folder, "missing", "1");
    overrides_commit(overrides);
    assert_holds(path, "10");

    file_write("20", "%s", path);
    sd_event_run(event, 0);
    assert_holds(path, "20");
    file_write("7", "%s", path);
    sd_event_run(event, 0);
    assert_holds(path, "10");

    overrides_free(overrides);
    assert_holds(path, "10");
    overrides = overrides_new(event, folder);
    overrides_commit(overrides);
    assert_holds(path, "7");

    overrides_free(overrides);
    sd_event_unref(event);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_job_is_owed_only_what_others_took),
        cmocka_unit_test(test_the_victim_frees_enough_at_the_least_loss),
        cmocka_unit_test(test_memory_is_watched_closely_only_when_it_is_near),
        cmocka_unit_test(test_only_a_firm_pause_evicts_a_gpu_job),
        cmocka_unit_test(test_kept_cores_are_always_booked_over_a_year_ahead),
        cmocka_unit_test(test_amounts_to_keep),
        cmocka_unit_test(test_overrides_put_back_the_last_wish_of_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
