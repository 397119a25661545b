/* A year of random events in each of several zones. The expectations come from a model that knows
 * only the local time of day and when things last happened. */
#include "tests/unit/policy-helpers.h"

struct world {
    uint64_t seed;
    struct settings settings;
    struct facts facts;
    struct now now;
    int first_hour, hours; /* of work, from Monday to Friday; it may pass midnight */
    usec_t began, ended;   /* the last input */
    unsigned seen[ACTION_EVICT + 1];
};

static long roll(struct world *world, long limit)
{
    return draw(&world->seed, (int)limit);
}

static bool at_work(const struct world *world)
{
    struct tm local;

    localtime_r(&world->now.wall, &local);
    int hour = ((local.tm_wday + 6) % 7 * 24 + local.tm_hour - world->first_hour + 168) % 168;
    return hour < 5 * 24 && hour % 24 < world->hours;
}

static struct decision decide_now(struct world *world)
{
    struct facts *facts = &world->facts;

    if (world->now.wall >= facts->work.until)
        assert_true(calendar_next(&world->settings.hours.calendar, world->now.wall, &facts->work));
    return decide(facts, &world->settings, world->now);
}

static void happen(struct world *world)
{
    struct facts *facts = &world->facts;
    time_t wall = world->now.wall;
    time_t from = wall + roll(world, 2) * roll(world, 200000);
    long event = roll(world, 40);

    if (facts->signs.input.ongoing) {
        world->ended = roll(world, 3) ? world->now.mono : world->began;
        facts->signs.input = (struct activity){.last = world->ended};
    } else if (event < 12) {
        world->began = world->now.mono;
        facts->signs.input.ongoing = true;
    } else if (event < 14) {
        choices_make(&facts->choices, (struct choice){.action = (enum action)roll(world, 4),
                                                      .since = wall,
                                                      .until = wall + 1 + roll(world, 30000)});
    } else if (event == 14) {
        choices_reserve(&facts->choices,
                        (struct reservation){0, from, from + 1 + roll(world, 9000), roll(world, 2)},
                        wall);
    } else if (event == 15) {
        choices_auto(&facts->choices, wall);
    } else if (event == 16) {
        facts->hold_until = wall + roll(world, 9000);
    } else if (event == 17) {
        /* A sleep, or a step of the clock in either direction. */
        world->now.wall += roll(world, 30000) - 7200;
        facts->work = (struct span){0};
    }
    facts->signs.load = event == 18;

    bool returned = visit_update(&facts->visit, &facts->signs, world->settings.input.idle_after,
                                 world->now.mono);
    while (choices_expire(&facts->choices, world->now.wall, returned, 0))
        continue;
}

static void check(struct world *world, enum action action)
{
    const struct facts *facts = &world->facts;
    const struct choice *choice = &facts->choices.choice;
    bool chosen = choice->made && world->now.wall < choice->until;
    bool held = world->now.wall < facts->hold_until;
    usec_t away = facts->signs.input.ongoing ? 0 : world->now.mono - world->ended;
    bool stayed = world->ended >= world->began + NUDGE_LENGTH;
    bool reserved = false;

    for (size_t i = 0; i < facts->choices.count; i++)
        reserved |= world->now.wall >= facts->choices.reservations[i].from &&
                    world->now.wall < facts->choices.reservations[i].until;
    bool needed = reserved || at_work(world) || facts->signs.load;

    world->seen[action]++;
    assert_true(!held || action >= ACTION_DRAIN);
    assert_true(action != ACTION_EVICT || reserved);
    if (chosen && !reserved && !held)
        assert_int_equal(action, choice->action);
    if (!chosen && (needed || away < (stayed ? 10 * MINUTE : 45 * SEC)))
        assert_true(action >= ACTION_PAUSE);
    if (!chosen && !needed && away >= 10 * MINUTE)
        assert_true(action <= ACTION_DRAIN);
    if (!chosen && !needed && !held && away >= HOUR)
        assert_int_equal(action, ACTION_LEND);
}

/* Lets time pass as the agent does, deciding again only when the last decision says so. */
static void pass(struct world *world, time_t seconds)
{
    struct decision standing = decide_now(world);

    while (seconds > 0) {
        time_t step = 1 + roll(world, seconds < 900 ? seconds : 900);

        assert_true(standing.next.wall > world->now.wall && standing.next.mono > world->now.mono);
        check(world, standing.action);
        seconds -= step;
        world->now.wall += step;
        world->now.mono += (usec_t)step * SEC;

        struct decision fresh = decide_now(world);
        if (world->now.wall >= standing.next.wall || world->now.mono >= standing.next.mono)
            standing = fresh;
        assert_int_equal(standing.action, fresh.action);
        assert_int_equal(standing.reason, fresh.reason);
    }
}

static void test_a_year_in_each_zone(void **state)
{
    static const char *const zones[] = {"UTC",
                                        "Europe/Berlin",
                                        "America/Santiago",
                                        "Australia/Lord_Howe",
                                        "Asia/Kathmandu",
                                        "Africa/Casablanca"};

    for (size_t zone = 0; zone < LENGTH(zones); zone++) {
        struct world world = {zone, usual_settings(), .now = {WALL, MONO}};

        use_zone(zones[zone]);
        world.first_hour = (int)roll(&world, 24);
        world.hours = 1 + (int)roll(&world, 12);
        AUTO_FREE char *work = text_format("Mon-Fri %02d:00-%02d:00", world.first_hour,
                                           (world.first_hour + world.hours) % 24);
        assert_int_equal(week_parse(work, &world.settings.hours.calendar.week, NULL), 0);

        while (world.now.wall < WALL + 366 * DAY_SECONDS) {
            happen(&world);
            pass(&world, 1 + roll(&world, roll(&world, 2) ? 120 : 10000));
        }
        for (size_t action = 0; action < LENGTH(world.seen); action++)
            assert_true(world.seen[action] > 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_year_in_each_zone)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
