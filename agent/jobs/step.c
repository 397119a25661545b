#include "agent/jobs/step.h"

#include <sys/param.h>

/* A launch, a suspend and a kill all play out within this. */
#define CHASE (4 * SEC)

static void sweep(const struct step *step, bool stop)
{
    if (step->freezer->sweep)
        step->freezer->sweep(&step->tasks, stop);
}

static void freeze(struct step *step, usec_t now)
{
    step->freezer->freeze(&step->tasks);
    step->seen = TASKS_STOPPED;
    if (step->freezer->sweep)
        step->stirred = now;
}

static void thaw(struct step *step, const struct job *job)
{
    step->freezer->thaw(&step->tasks, job->suspending || job->suspended_at);
    sweep(step, false);
    step->seen = TASKS_RUN;
}

static void settle_doubt(struct step *step, const struct job *job, usec_t now)
{
    step->unsure = false;
    step->left = job_stopped_by_others(job);
    if (step->left)
        freeze(step, now);
    else if (step->seen & TASKS_STOPPED)
        thaw(step, job);
}

void step_grip(struct step *step, struct job *job, usec_t now)
{
    enum grip before = step->grip;

    if (!step->freezer || step->doomed)
        return;
    step->grip = job->target.grip;
    /* `scancel -s CONT` passes the batch step by, so what we left stopped is ours to thaw. */
    bool in_doubt = step->unsure || (step->left && !job_stopped_by_others(job));
    if (step->grip == GRIP_NONE && in_doubt && job_view_is_fresh(job))
        settle_doubt(step, job, now);
    if (step->grip == before)
        return;

    if (step->grip == GRIP_FREEZE) {
        freeze(step, now);
    } else if (step->grip == GRIP_THAW) {
        thaw(step, job);
        /* The admin may have suspended it under our freeze, which left no trace here. */
        step->unsure = true;
        job->look_at = 0;
    } else if (before == GRIP_FREEZE) {
        /* Slurm's resume will reach the step, but not what has strayed from it. */
        sweep(step, false);
        step->left = true;
    }
}

bool step_enforce(struct step *step, const struct job *job, usec_t now)
{
    if (!step->freezer || step->doomed)
        return false;

    unsigned seen = step->freezer->observe(&step->tasks);
    bool changed = seen && ((seen ^ step->seen) & TASKS_STOPPED);
    bool escaped = step->grip == GRIP_FREEZE && (seen & TASKS_RUN);

    step->seen = seen ? seen : step->seen;
    if (escaped) {
        step->freezer->freeze(&step->tasks);
        step->seen = TASKS_STOPPED;
        step->stirred = changed ? now : step->stirred;
    }
    if (step->grip == GRIP_FREEZE)
        sweep(step, true);
    if (step->grip == GRIP_THAW && (seen & TASKS_STOPPED))
        thaw(step, job);
    if (step->grip == GRIP_FREEZE && now < step->stirred + 2 * CHASE && step->freezer->doomed &&
        step->freezer->doomed(&step->tasks)) {
        step->doomed = true;
        thaw(step, job);
    }
    return changed || escaped;
}

void step_let_go(struct step *step)
{
    if (step->freezer && step->grip == GRIP_FREEZE)
        sweep(step, false);
}

usec_t step_next_check(const struct step *step, usec_t now)
{
    bool by_signals = step->freezer && step->freezer->sweep;
    bool may_hang = step->freezer && step->freezer->doomed && step->grip == GRIP_FREEZE;
    usec_t age = now - step->stirred;

    if (!step->freezer || (age < CHASE && (by_signals || may_hang)))
        return now + MIN(MAX(MSEC, age / (step->grip == GRIP_NONE && step->freezer ? 1 : 8)), TICK);
    /* Nothing tells of a SIGCONT that does not come through slurmd. */
    return by_signals && step->grip != GRIP_NONE ? next_tick(now) : USEC_NEVER;
}
