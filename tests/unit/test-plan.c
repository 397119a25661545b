#include "tests/unit/policy-helpers.h"

#define KNOWN .here = true, .look_at = USEC_NEVER
#define RUNS KNOWN, .view.state = SEEN_RUNNING
#define SUSPENDED KNOWN, .view.state = SEEN_SUSPENDED, .view.changed_at = 5
#define BY_US .suspended_at = 5, .holds = true
#define PAUSED_FOR(span) .paused_since = (MONO - (span))
#define MOVABLE .view.requeueable = true

static const struct row {
    enum action action;
    enum grip grip;
    enum job_op op;
    bool drain;
    struct job job;
} rows[] = {
    {ACTION_LEND, GRIP_NONE, OP_NONE, false, {RUNS}},
    {ACTION_DRAIN, GRIP_NONE, OP_NONE, true, {RUNS}},
    {ACTION_PAUSE, GRIP_FREEZE, OP_LOOK, true, {.here = true}},
    {ACTION_PAUSE, GRIP_FREEZE, OP_NONE, true, {RUNS, PAUSED_FOR(SETTLE - 1)}},
    {ACTION_PAUSE, GRIP_FREEZE, OP_SUSPEND, true, {RUNS, PAUSED_FOR(SETTLE)}},
    {ACTION_PAUSE,
     GRIP_FREEZE,
     OP_NONE,
     true,
     {RUNS, PAUSED_FOR(SETTLE), .view.noted = true, .wait_until = MONO + 1}},
    {ACTION_EVICT, GRIP_NONE, OP_NONE, true, {RUNS, MOVABLE, .own = true}},
    {ACTION_EVICT, GRIP_FREEZE, OP_NONE, true, {RUNS, MOVABLE, .may_be_own = true}},

    /* Thaw at once, resume when Slurm is ready, and undrain last. */
    {ACTION_LEND, GRIP_THAW, OP_NONE, true, {SUSPENDED, BY_US, .wait_until = MONO + 1}},
    {ACTION_LEND, GRIP_THAW, OP_RESUME, true, {SUSPENDED, BY_US}},
    {ACTION_LEND, GRIP_THAW, OP_NONE, true, {RUNS, .suspending = true}},

    /* The admin's suspension. */
    {ACTION_LEND, GRIP_NONE, OP_NONE, false, {SUSPENDED, PAUSED_FOR(HOUR), .suspended_at = 4}},
    {ACTION_EVICT, GRIP_FREEZE, OP_NONE, true, {SUSPENDED, PAUSED_FOR(HOUR), MOVABLE}},

    {ACTION_EVICT, GRIP_FREEZE, OP_REQUEUE, true, {RUNS, MOVABLE}},
    {ACTION_EVICT, GRIP_FREEZE, OP_SUSPEND, true, {RUNS, PAUSED_FOR(SETTLE)}},
    {ACTION_LEND,
     GRIP_NONE,
     OP_RELEASE,
     false,
     {.look_at = USEC_NEVER, .view = {SEEN_PENDING, .held = true}, .holds = true}},
    {ACTION_LEND,
     GRIP_NONE,
     OP_NONE,
     false,
     {.look_at = USEC_NEVER, .view = {SEEN_PENDING, .held = true}}},

    /* A cancelled job gets its grace, and no more. */
    {ACTION_PAUSE,
     GRIP_THAW,
     OP_NONE,
     true,
     {KNOWN, .view.state = SEEN_ENDED, PAUSED_FOR(HOUR), .ending_since = MONO - 30 * SEC}},
    {ACTION_PAUSE,
     GRIP_FREEZE,
     OP_NONE,
     true,
     {KNOWN, .view.state = SEEN_ENDED, .ending_since = MONO - MINUTE}},

    /* Time that Slurm counts while the job stands still is given back. */
    {ACTION_PAUSE,
     GRIP_FREEZE,
     OP_EXTEND,
     true,
     {RUNS, PAUSED_FOR(SETTLE), .view.spans = true, .view.time_limit = 60}},
    {ACTION_LEND, GRIP_NONE, OP_EXTEND, false, {RUNS, .view.time_limit = 60, .lost = 31 * SEC}},
    {ACTION_LEND, GRIP_NONE, OP_NONE, false, {RUNS, .view.time_limit = 60, .lost = 29 * SEC}},
    {ACTION_LEND, GRIP_NONE, OP_NONE, false, {RUNS, .lost = HOUR}},
};

static struct situation situation_of(enum action action, usec_t now)
{
    return (struct situation){.decision.action = action,
                              .evict_after = USEC_NEVER,
                              .kill_wait = 30 * SEC,
                              .now = now,
                              .wall = WALL};
}

static void test_each_job_gets_its_target(void **state)
{
    for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
        struct situation situation = situation_of(row->action, MONO);
        struct job job = row->job;
        struct plan made = plan(&situation, &job, 1);

        if (job.target.grip != row->grip || job.target.op != row->op || made.drain != row->drain)
            fail_msg("row %td: grip %d, op %d, drain %d", row - rows, job.target.grip,
                     job.target.op, made.drain);
    }
}

static void test_a_spanning_job_always_has_time_in_hand(void **state)
{
    struct job job = {RUNS,
                      PAUSED_FOR(0),
                      .stalled_since = MONO,
                      .view.spans = true,
                      .view.time_limit = 60,
                      .view.noted = true};

    for (usec_t now = MONO + SETTLE; now < MONO + DAY;) {
        struct situation situation = situation_of(ACTION_PAUSE, now);
        struct plan made = plan(&situation, &job, 1);

        job.granted += job.target.minutes * MINUTE;
        assert_in_range(job.granted - job_lost(&job, now), MINUTE, 3 * MINUTE);
        now = job.target.minutes ? now : made.next;
        assert_true(now != USEC_NEVER);
    }
}

static void test_evict_after_auto_waits_as_long_as_the_job_ran(void **state)
{
    struct job job = {SUSPENDED, BY_US, MOVABLE, PAUSED_FOR(0), .view.run_time = 600};
    struct situation situation = situation_of(ACTION_PAUSE, MONO + 599 * SEC);

    situation.evict_after = EVICT_AFTER_AUTO;
    situation.now = plan(&situation, &job, 1).next;
    assert_int_equal(job.target.cause, CAUSE_NONE);
    assert_int_equal(situation.now, MONO + 600 * SEC);
    plan(&situation, &job, 1);
    assert_int_equal(job.target.op, OP_MOVE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_job_gets_its_target),
        cmocka_unit_test(test_a_spanning_job_always_has_time_in_hand),
        cmocka_unit_test(test_evict_after_auto_waits_as_long_as_the_job_ran),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
