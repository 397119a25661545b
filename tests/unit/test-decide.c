#include "common/policy/booking.h"
#include "tests/unit/policy-helpers.h"

#define TYPING .visit.input.ongoing = true
#define CHOSE(what, ...) .choices.choice = {.made = true, .action = what, __VA_ARGS__}
#define RESERVED(start, end, ...)                                                                  \
    .choices.count = 1, .choices.reservations[0] = {1, WALL + (start), WALL + (end), __VA_ARGS__}

static const struct row {
    const char *state, *reason;
    time_t until; /* from now */
    struct facts facts;
} rows[] = {
    {"lending", "idle", 0, {.hold_until = 0}},
    {"paused", "input", 0, {TYPING}},
    {"paused", "input", 1, {.visit.input.last = MONO - 10 * MINUTE + 1}},
    {"draining", "away", 3000, {.visit.input.last = MONO - 10 * MINUTE}},
    {"lending", "idle", 0, {.visit.input.last = MONO - HOUR}},
    {"paused", "terminal", 540, {.visit.terminal.last = MONO - MINUTE}},
    {"paused", "screen", 0, {.signs.screen.ongoing = true}},
    {"paused", "unwatched", 0, {.signs.unwatched = true}},
    {"paused", "load", 0, {.signs.load = true, .visit.input.last = MONO - 20 * MINUTE}},
    {"paused", "program", 0, {.signs.program = "zoom"}},
    {"paused", "battery", 0, {.signs.battery = true}},
    {"paused", "hours", 60, {TYPING, .work = {WALL, WALL + 60}}},
    {"lending", "idle", 0, {.work = {WALL + 1, WALL + 60}}},
    {"paused", "starting", 0, {.earlier_action = ACTION_EVICT, .earlier_until = MONO + 1}},

    {"lending", "choice", 9, {TYPING, CHOSE(ACTION_LEND, .until = WALL + 9)}},
    {"sharing", "choice", 0, {TYPING, CHOSE(ACTION_SHARE)}},
    {"paused", "input", 0, {TYPING, CHOSE(ACTION_LEND, .until = WALL)}},
    {"paused", "choice", SITTER_LIMIT, {CHOSE(ACTION_PAUSE, .since = WALL, .by_sitter = true)}},

    {"reserved", "reservation", 60, {RESERVED(0, 60)}},
    {"lending", "idle", 0, {RESERVED(1, 60)}},
    {"lending", "choice", 0, {RESERVED(0, 60), CHOSE(ACTION_LEND, .after = 1)}},
    {"reserved", "reservation", 60, {RESERVED(0, 60), CHOSE(ACTION_LEND, .after = 0)}},
    {"reserved", "reservation", 60, {RESERVED(0, 60), CHOSE(ACTION_SHARE, .after = 1)}},
    {"sharing", "choice", 0, {RESERVED(0, 60), CHOSE(ACTION_SHARE, .after = 1, .since = WALL)}},

    /* Lending takes two yeses. */
    {"draining", "hold", 0, {CHOSE(ACTION_LEND), .hold_until = TIME_NEVER}},
    {"paused", "input", 0, {TYPING, .hold_until = TIME_NEVER}},
    {"vacated", "sleep", 0, {CHOSE(ACTION_LEND), .signs.departure = DEPARTURE_SLEEP}},
};

static void test_the_strongest_reason_wins(void **state)
{
    struct settings settings = usual_settings();

    for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
        struct decision decision = decide(&row->facts, &settings, (struct now){WALL, MONO});

        if (!streq(state_name(&decision), row->state) ||
            !streq(reason_name(decision.reason), row->reason) ||
            decision.until != (row->until ? WALL + row->until : 0))
            fail_msg("row %td: %s, %s, until %+ld", row - rows, state_name(&decision),
                     reason_name(decision.reason), decision.until - WALL);
    }
}

/* What holds a minute after input that lasted `length`, on a machine that was idle. */
static enum action after_input(usec_t length, usec_t greeted, enum action *at_once)
{
    struct settings settings = usual_settings();
    struct facts facts = {.signs = {.input.ongoing = true, .greeted = greeted}};

    settings.input.action = ACTION_EVICT;
    assert_true(visit_update(&facts.visit, &facts.signs, settings.input.idle_after, MONO));
    *at_once = decide(&facts, &settings, (struct now){WALL, MONO}).action;
    facts.signs.input = (struct activity){.last = MONO + length};
    assert_false(
        visit_update(&facts.visit, &facts.signs, settings.input.idle_after, MONO + 9 * SEC));
    return decide(&facts, &settings, (struct now){WALL + 60, MONO + MINUTE}).action;
}

static void test_a_nudge_pauses_for_under_a_minute_and_evicts_nothing(void **state)
{
    enum action at_once = ACTION_LEND;

    assert_int_equal(after_input(2 * SEC - 1, 0, &at_once), ACTION_LEND);
    assert_int_equal(at_once, ACTION_PAUSE);
    assert_int_equal(after_input(2 * SEC, 0, &at_once), ACTION_EVICT);
    assert_int_equal(after_input(0, MONO, &at_once), ACTION_EVICT);
}

static void test_choices_end_by_themselves(void **state)
{
    struct choices choices = {0};

    choices_make(&choices, (struct choice){.action = ACTION_LEND});
    assert_null(choices_expire(&choices, WALL, false, 7));
    assert_string_equal(choices_expire(&choices, WALL, true, 7), "lend");

    struct choice sitters = {.action = ACTION_SHARE, .since = WALL, .by = 7, .by_sitter = true};
    choices_make(&choices, sitters);
    assert_null(choices_expire(&choices, WALL, true, 7));
    assert_null(choices_expire(&choices, WALL, true, (uid_t)-1));
    assert_string_equal(choices_expire(&choices, WALL, false, 8), "share");

    sitters.action = ACTION_PAUSE;
    choices_make(&choices, sitters);
    assert_null(choices_expire(&choices, WALL + SITTER_LIMIT - 1, true, 8));
    assert_string_equal(choices_expire(&choices, WALL + SITTER_LIMIT, false, 7), "pause");
}

static void test_reservations_are_ordered_and_limited(void **state)
{
    struct choices choices = {0};

    for (time_t i = MAX_RESERVATIONS; i > 0; i--)
        assert_true(choices_reserve(&choices, (struct reservation){0, WALL + i, WALL + 99}, WALL));
    assert_false(choices_reserve(&choices, (struct reservation){0, WALL, WALL + 99}, WALL));
    assert_int_equal(choices.reservations[0].from, WALL + 1);
    choices_auto(&choices, WALL + 2);
    assert_int_equal(choices.reservations[0].from, WALL + 3);
    assert_false(choices_cancel(&choices, MAX_RESERVATIONS));
    assert_true(choices_cancel(&choices, 1));
    assert_int_equal(choices.count, MAX_RESERVATIONS - 3);
}

static void test_slurm_learns_of_a_reservation_only_in_time(void **state)
{
    struct settings settings = usual_settings();
    struct choices choices = {0};
    struct bookings bookings;
    time_t friday = WALL + 5 * BOOKING_HORIZON;

    choices_reserve(&choices, (struct reservation){0, friday, friday + 600}, WALL);
    plan_bookings(&bookings, &choices, &settings, 0, WALL);
    assert_int_equal(bookings.count, 0);
    assert_int_equal(bookings.next, friday - BOOKING_HORIZON);
    plan_bookings(&bookings, &choices, &settings, 0, bookings.next);
    assert_int_equal(bookings.count, 1);

    choices_make(&choices, (struct choice){.action = ACTION_LEND, .until = friday + 60});
    plan_bookings(&bookings, &choices, &settings, 6 * BOOKING_HORIZON, WALL);
    assert_int_equal(bookings.count, 1);
    assert_int_equal(bookings.list[0].from, friday + 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_strongest_reason_wins),
        cmocka_unit_test(test_a_nudge_pauses_for_under_a_minute_and_evicts_nothing),
        cmocka_unit_test(test_choices_end_by_themselves),
        cmocka_unit_test(test_reservations_are_ordered_and_limited),
        cmocka_unit_test(test_slurm_learns_of_a_reservation_only_in_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
