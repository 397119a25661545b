#include "common/policy/plan.h"

#include <sys/param.h>

/* A job that Slurm cannot suspend keeps this much time in hand while it is paused. */
#define TIME_IN_HAND (90 * SEC)
/* Limits count whole minutes, so other jobs are repaid once they have lost half of one. */
#define TIME_FORGIVEN (30 * SEC)

struct planner {
    const struct situation *situation;
    struct plan plan;
};

/* Whether a moment has come. If not, the plan may change then. */
static bool reached(struct planner *planner, usec_t moment)
{
    if (planner->situation->now >= moment)
        return true;
    planner->plan.next = MIN(planner->plan.next, moment);
    return false;
}

static bool is_departing(const struct situation *situation)
{
    return situation->decision.reason >= REASON_SLEEP;
}

static bool is_in_the_way(const struct situation *situation, const struct job *job)
{
    /* At shutdown every process is asked to end, and a frozen one could not. */
    if (situation->decision.reason == REASON_SHUTDOWN)
        return false;
    return situation->decision.action >= ACTION_PAUSE && (!job->own || is_departing(situation));
}

static enum grip plan_grip(struct planner *planner, const struct job *job)
{
    const struct situation *situation = planner->situation;
    /* A job that Slurm is ending gets the time to handle its SIGTERM, and no more. */
    bool in_grace =
        job_is_over(job) && !reached(planner, job->ending_since + situation->kill_wait + SETTLE);

    if (!job->here)
        return GRIP_NONE;
    if (is_in_the_way(situation, job) && !in_grace)
        return GRIP_FREEZE;
    /* In doubt a job that we hold is thawed: the other mistake would never be noticed. */
    if (job_stopped_by_others(job) && (job_view_is_fresh(job) || !job->paused_since))
        return GRIP_NONE;
    return job->paused_since || job->suspending || job_suspended_by_us(job) ? GRIP_THAW : GRIP_NONE;
}

static bool paused_for(struct planner *planner, const struct job *job, usec_t span)
{
    usec_t since = job->paused_since ? job->paused_since : planner->situation->now;

    return job->target.grip == GRIP_FREEZE && reached(planner, since + span);
}

/* Freezing frees no GPU memory. But a pause that is only a precaution costs nobody their work. */
static bool must_free_gpus(const struct situation *situation, const struct job *job)
{
    enum reason reason = situation->decision.reason;
    bool precaution = reason <= REASON_UNWATCHED || (reason == REASON_INPUT && situation->nudge);

    return situation->evict_gpu_jobs && job->view.gpus > 0 && is_in_the_way(situation, job) &&
           !precaution;
}

static enum cause plan_cause(struct planner *planner, const struct job *job)
{
    const struct situation *situation = planner->situation;
    usec_t patience = situation->evict_after;

    if (!job->here || job->view.state == SEEN_NOTHING || job_is_over(job))
        return CAUSE_NONE;
    if (job->eject)
        return job->eject;
    if (is_departing(situation))
        return situation->decision.reason == REASON_SLEEP ? CAUSE_SLEEP : CAUSE_SHUTDOWN;
    if (job->may_be_own)
        return CAUSE_NONE;
    if ((situation->decision.action == ACTION_EVICT && !job->own) || must_free_gpus(situation, job))
        return CAUSE_OWNER;
    if (patience == USEC_NEVER || !job_can_leave(job))
        return CAUSE_NONE;
    if (patience == EVICT_AFTER_AUTO) {
        time_t ran = job->view.run_time;
        usec_t since = job->paused_since ? job->paused_since : situation->now;

        /* A job that Slurm still counts as running has run since then, but for the pause. */
        if (job->view.running_since)
            ran += MAX(0, situation->wall - job->view.running_since -
                              (time_t)((situation->now - since) / SEC));
        patience = MAX((usec_t)ran * SEC, SETTLE);
    }
    return paused_for(planner, job, patience) ? CAUSE_OVERDUE : CAUSE_NONE;
}

static unsigned minutes_owed(struct planner *planner, const struct job *job)
{
    usec_t now = planner->situation->now;
    bool ahead = job->view.spans && paused_for(planner, job, SETTLE);
    usec_t debt = job_lost(job, now) + (ahead ? TIME_IN_HAND : 0);
    usec_t credit = job->granted + (ahead ? 0 : TIME_FORGIVEN);

    if (job->view.time_limit == 0)
        return 0;
    if (debt > credit)
        return (unsigned)((debt - credit + MINUTE - 1) / MINUTE);
    if (job->stalled_since)
        reached(planner, now + credit - debt + 1);
    return 0;
}

static enum job_op plan_live_op(struct planner *planner, struct job *job)
{
    struct job_target *target = &job->target;
    bool if_room =
        target->cause == CAUSE_OVERDUE && planner->situation->evict_after == EVICT_AFTER_AUTO;
    bool departing = is_departing(planner->situation);

    /* A machine that is about to sleep cannot wait. */
    if (target->cause && job_can_leave(job) && !if_room &&
        (reached(planner, job->wait_until) || (departing && !job->refused)))
        return OP_REQUEUE;
    if (job_stopped_by_others(job) || !reached(planner, job->wait_until))
        return OP_NONE;
    if (job_suspended_by_us(job) && target->grip != GRIP_FREEZE)
        return OP_RESUME;
    /* Suspension frees a job's CPUs on all its nodes, and their agents would undo each other's. */
    if (job->view.state == SEEN_RUNNING && !job->view.spans &&
        paused_for(planner, job, departing ? 0 : SETTLE))
        return OP_SUSPEND;
    if (if_room && reached(planner, job->move_at))
        return OP_MOVE;
    target->minutes = minutes_owed(planner, job);
    return target->minutes ? OP_EXTEND : OP_NONE;
}

static enum job_op plan_op(struct planner *planner, struct job *job)
{
    const struct job_view *view = &job->view;
    bool waits = view->state == SEEN_PENDING || view->state == SEEN_REQUEUEING;
    enum job_op op = OP_NONE;

    if (job->look_at == 0)
        return OP_LOOK;
    if (!job_is_over(job))
        op = plan_live_op(planner, job);
    else if (waits && ((job->holds && view->held) || (job->requeued && view->delayed)) &&
             (!job->refused || reached(planner, job->wait_until)))
        op = OP_RELEASE;
    if (op != OP_NONE)
        return op;

    bool renote = view->state != SEEN_ENDED && job->target.note != view->noted &&
                  (!job->refused || reached(planner, job->wait_until));
    return renote || reached(planner, job->look_at) ? OP_LOOK : OP_NONE;
}

struct plan plan(const struct situation *situation, struct job *jobs, size_t count)
{
    const struct decision *decision = &situation->decision;
    bool guarded = decision->admit_mine && situation->booked;
    struct planner planner = {
        situation, {.drain = decision->action >= ACTION_DRAIN && !guarded, .next = USEC_NEVER}};

    if (situation->cores_busy ||
        (decision->action == ACTION_SHARE && !reached(&planner, situation->crowded_until)))
        planner.plan.drain = true;
    for (struct job *job = jobs; job < jobs + count; job++) {
        job->target = (struct job_target){.grip = plan_grip(&planner, job)};
        job->target.cause = plan_cause(&planner, job);
        job->target.note =
            !job_is_over(job) && !job_stopped_by_others(job) && paused_for(&planner, job, SETTLE);
        job->target.op = plan_op(&planner, job);
        /* Slurm would give a suspended job's CPUs away, so the drain outlasts every suspension. */
        if (!guarded && (job->suspending || job_suspended_by_us(job)))
            planner.plan.drain = true;
    }
    return planner.plan;
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {
        [CAUSE_NONE] = "",       [CAUSE_OWNER] = "owner",       [CAUSE_OVERDUE] = "overdue",
        [CAUSE_SLEEP] = "sleep", [CAUSE_SHUTDOWN] = "shutdown", [CAUSE_MEMORY] = "memory",
    };

    return names[cause];
}
