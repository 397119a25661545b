/* From the agent's notes, through the real store and the bus's encoding, to syield's sums. */
#include <dirent.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "agent/history/history.h"
#include "cli/agent.h"
#include "cli/summary.h"
#include "tests/unit/time-helpers.h"

struct world {
    char folder[64];
    sd_event *event;
    struct store *store;
    struct history *history;
    struct now now;
};

static const struct history_use uses[] = {{"alice", 2}, {"bob", 1}, {"alice", 1}};
static const struct history_moment busy = {"lending", "idle", "", uses, LENGTH(uses)};
static const struct history_moment typing = {"paused", "input", ""};
static const struct history_moment browsing = {"paused", "program", "firefox"};

static void start(struct world *world)
{
    assert_int_equal(store_new(&world->store, world->event, world->folder), 0);
    world->history = history_new(world->store);
}

static void stop(struct world *world)
{
    history_free(world->history, world->now);
    store_free(world->store);
}

/* Calls `visit`, unless it is NULL, for each file, and returns their size. */
static off_t each_file(const struct world *world, int (*visit)(const char *path))
{
    DIR *folder = must(opendir(world->folder));
    struct stat status;
    off_t size = 0;

    for (const struct dirent *entry; (entry = readdir(folder));) {
        AUTO_FREE char *path = text_format("%s/%s", world->folder, entry->d_name);

        if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        size += status.st_size;
        if (visit)
            assert_int_equal(visit(path), 0);
    }
    closedir(folder);
    return size;
}

static int setup(void **state)
{
    struct world *world = *state = NEW(struct world);

    use_zone("Europe/Berlin");
    *world = (struct world){.folder = "/tmp/test-history-XXXXXX",
                            .now = {at("2027-03-22 12:00:00 +0100"), HOUR}};
    assert_non_null(mkdtemp(world->folder));
    assert_true(sd_event_new(&world->event) >= 0);
    start(world);
    return 0;
}

static int teardown(void **state)
{
    AUTO_FREE struct world *world = *state;

    stop(world);
    sd_event_unref(world->event);
    each_file(world, unlink);
    return rmdir(world->folder);
}

static void spend(struct world *world, const struct history_moment *moment, usec_t span)
{
    history_note(world->history, moment, world->now);
    world->now.wall += (time_t)(span / SEC);
    world->now.mono += span;
}

static json_t *summarize(struct world *world, time_t since)
{
    CLEANUP(sd_bus_close_unrefp) sd_bus *bus = NULL;
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *message = NULL;
    int ends[2];

    /* A message needs a bus, though nothing is sent. */
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    AUTO_CLOSE int other_end = ends[1];
    assert_true(sd_bus_new(&bus) >= 0 && sd_bus_set_fd(bus, ends[0], ends[0]) >= 0);
    assert_true(sd_bus_start(bus) >= 0);
    assert_true(sd_bus_message_new_signal(bus, &message, "/", "a.b", "C") >= 0);
    assert_true(history_append(world->history, message, since, world->now) >= 0);
    assert_true(sd_bus_message_seal(message, 1, 0) >= 0);

    json_auto_t *results = message_to_json(message);
    return history_summarize(json_array_get(results, 0), since, world->now.wall);
}

static json_t *item(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

static size_t count(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

static void test_core_time_goes_to_each_user_up_to_now(void **state)
{
    struct world *world = *state;

    spend(world, &typing, 10 * MINUTE);
    for (int i = 0; i < 60; i++)
        spend(world, &busy, MINUTE);

    json_auto_t *summary = summarize(world, 0);
    assert_int_equal(count(summary, "spans"), 2);
    assert_int_equal(json_number_at(item(summary, "spans", 1), "until"), world->now.wall);
    assert_int_equal(json_number_at(summary, "lent_seconds"), 3600);
    assert_string_equal(json_text(item(summary, "users", 0), "user"), "alice");
    assert_int_equal(json_number_at(item(summary, "users", 0), "core_seconds"), 3 * 3600);
    assert_int_equal(json_number_at(item(summary, "users", 1), "core_seconds"), 3600);
    assert_int_equal(json_number_at(item(summary, "kept_by", 0), "seconds"), 600);

    json_auto_t *part = summarize(world, world->now.wall - 900);
    assert_int_equal(json_number_at(part, "core_seconds"), 4 * 900);
    assert_int_equal(count(part, "kept_by"), 0);
}

static void test_last_night_names_what_kept_the_machine(void **state)
{
    struct world *world = *state;

    spend(world, &typing, 9 * HOUR);
    spend(world, &browsing, 8 * HOUR);
    spend(world, &busy, 4 * HOUR);

    json_auto_t *summary = summarize(world, 0);
    const json_t *night = json_object_get(summary, "last_night");
    assert_string_equal(json_text(item(night, "kept_by", 0), "detail"), "firefox");
    assert_int_equal(json_number_at(item(night, "kept_by", 0), "seconds"), 8 * 3600);
    assert_int_equal(json_number_at(item(night, "kept_by", 1), "seconds"), 3600);
    assert_int_equal(json_number_at(night, "core_seconds"), 4 * 3600);
}

static void test_days_end_at_local_midnight(void **state)
{
    static const int hours[] = {12, 24, 24, 24, 24, 24, 23, 13};
    struct world *world = *state;

    spend(world, &busy, 7 * DAY);

    json_auto_t *summary = summarize(world, 0);
    assert_int_equal(count(summary, "days"), LENGTH(hours));
    for (size_t i = 0; i < LENGTH(hours); i++) {
        assert_int_equal(json_number_at(item(summary, "days", i), "lent_seconds"), hours[i] * 3600);
        assert_int_equal(json_number_at(item(summary, "days", i), "core_seconds"),
                         hours[i] * 4 * 3600);
    }
}

static void test_sleep_downtime_and_clock_steps_are_not_lent_time(void **state)
{
    struct world *world = *state;

    spend(world, &busy, MINUTE);
    world->now.wall += 2 * DAY_SECONDS;
    spend(world, &busy, MINUTE);
    world->now.wall -= 3600;
    spend(world, &busy, MINUTE);
    stop(world);
    world->now = (struct now){world->now.wall + 7200, SEC};
    start(world);
    spend(world, &busy, MINUTE);

    json_auto_t *summary = summarize(world, 0);
    assert_int_equal(count(summary, "spans"), 4);
    assert_int_equal(json_number_at(summary, "lent_seconds"), 4 * 60);
    assert_int_equal(json_number_at(summary, "core_seconds"), 4 * 4 * 60);
}

static void test_a_flood_of_changes_keeps_true_totals(void **state)
{
    struct world *world = *state;
    uint64_t seed = 1;
    json_int_t lent = 0, began = world->now.wall;

    for (int i = 0; i < 500; i++) {
        int seconds = 1 + draw(&seed, 30);

        spend(world, &busy, seconds * SEC);
        spend(world, draw(&seed, 2) ? &typing : &browsing, (1 + draw(&seed, 30)) * SEC);
        lent += seconds;
    }

    json_auto_t *summary = summarize(world, 0);
    assert_int_equal(count(summary, "spans"), 512);
    assert_int_equal(json_number_at(summary, "lent_seconds"), lent);
    assert_int_equal(json_number_at(summary, "core_seconds"), 4 * lent);
    for (size_t i = 0; i < count(summary, "spans"); i++) {
        assert_int_equal(json_number_at(item(summary, "spans", i), "from"), began);
        began = json_number_at(item(summary, "spans", i), "until");
    }
    assert_int_equal(began, world->now.wall);
}

static void test_old_weeks_keep_each_days_totals(void **state)
{
    struct world *world = *state;
    uint64_t seed = 1;

    for (int i = 0; i < 200; i++) {
        spend(world, &busy, (1 + draw(&seed, 30)) * MINUTE);
        spend(world, &typing, (1 + draw(&seed, 30)) * MINUTE);
    }
    json_auto_t *before = summarize(world, 0);
    world->now.wall += 60 * DAY_SECONDS;
    json_auto_t *after = summarize(world, 0);

    assert_in_range(count(after, "spans"), 96, 2 * 96 + 1);
    assert_true(count(before, "days") > 3);
    for (size_t i = 0; i < count(before, "days"); i++)
        assert_true(json_equal(item(before, "days", i), item(after, "days", i)));
}

static void test_users_past_the_limit_are_summed(void **state)
{
    struct world *world = *state;

    for (int i = 0; i < 40; i++) {
        AUTO_FREE char *user = text_format("user%d", i);

        spend(world,
              &(struct history_moment){"lending", "idle", "", &(struct history_use){user, 1}, 1},
              MINUTE);
    }

    json_auto_t *summary = summarize(world, 0);
    assert_int_equal(count(summary, "users"), 33);
    assert_string_equal(json_text(item(summary, "users", 0), "user"), "(others)");
    assert_int_equal(json_number_at(summary, "core_seconds"), 40 * 60);
}

static void test_a_year_is_kept_in_bounded_space(void **state)
{
    struct world *world = *state;

    use_zone("UTC");
    for (int i = 0; i < 60 * 7 * 12; i++) {
        spend(world, &busy, 90 * MINUTE);
        spend(world, &typing, 30 * MINUTE);
    }
    stop(world);
    assert_in_range(each_file(world, NULL), 100000, 500000);
    start(world);
    spend(world, &busy, 0);

    json_auto_t *summary = summarize(world, 0);
    json_int_t kept = world->now.wall - json_number_at(item(summary, "spans", 0), "from");
    assert_in_range(kept, 366 * DAY_SECONDS, 54 * 7 * DAY_SECONDS);
    assert_in_range(json_number_at(summary, "lent_seconds"), kept * 3 / 4 - 3600,
                    kept * 3 / 4 + 3600);
}

static void on_flushed(int error, void *userdata)
{
    assert_int_equal(error, 0);
    *(bool *)userdata = true;
}

/* The bytes written since the last call. */
static off_t written(struct world *world)
{
    bool flushed = false;

    store_flush(world->store, on_flushed, &flushed);
    while (!flushed)
        assert_true(sd_event_run(world->event, UINT64_MAX) >= 0);
    return each_file(world, unlink);
}

static void test_saving_is_rare_and_touches_one_week(void **state)
{
    struct world *world = *state;

    spend(world, &busy, 21 * DAY);
    spend(world, &typing, SEC);
    off_t all = written(world);
    for (int i = 0; i < 5; i++) {
        spend(world, &busy, 5 * SEC);
        spend(world, &typing, 5 * SEC);
    }
    spend(world, &typing, MINUTE);
    assert_int_equal(written(world), 0);

    spend(world, &typing, MINUTE);
    assert_in_range(written(world), 1, all - 1);
    for (int i = 0; i < 14; i++)
        spend(world, &typing, MINUTE);
    assert_int_equal(written(world), 0);
    spend(world, &typing, MINUTE);
    assert_true(written(world) > 0);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_core_time_goes_to_each_user_up_to_now),
        TEST(test_last_night_names_what_kept_the_machine),
        TEST(test_days_end_at_local_midnight),
        TEST(test_sleep_downtime_and_clock_steps_are_not_lent_time),
        TEST(test_a_flood_of_changes_keeps_true_totals),
        TEST(test_old_weeks_keep_each_days_totals),
        TEST(test_users_past_the_limit_are_summed),
        TEST(test_a_year_is_kept_in_bounded_space),
        TEST(test_saving_is_rare_and_touches_one_week),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
