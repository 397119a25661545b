#include "agent/share/rules.h"

#include <sys/param.h>

/* What a program of the owner's is taken to fill in a second, with no warning. */
#define SUDDEN_FALL (2048 * MIB)

bool jobs_give_way(const struct decision *decision, const struct settings *settings)
{
    /* While lending it is the load trigger's lesser form, and is off when that is. */
    return decision->action != ACTION_LEND ||
           (decision->reason != REASON_CHOICE && settings->load.action != ACTION_LEND);
}

bool cpu_is_full(double left, double cpus)
{
    return left < MIN(0.5, cpus / 10);
}

double starved_part(unsigned runnable, unsigned cores, double got, double others)
{
    double wanted = MIN(runnable, MAX(cores, 1));

    return wanted > got ? MIN(wanted - got, others) / wanted : 0;
}

uint64_t memory_reserve(uint64_t total, bool lending)
{
    uint64_t reserve = MIN(MAX(total / 20, 96 * MIB), 1024 * MIB);

    /* With nobody to feel it, a job that only just fits may stay. */
    return lending ? reserve / 2 : reserve;
}

usec_t memory_patience(uint64_t spare, uint64_t fall, bool lending)
{
    usec_t patience = fall ? MAX(spare / 2 * MSEC / fall * MSEC, 50 * MSEC) : USEC_NEVER;

    return lending ? patience : MIN(patience, MAX(spare * MSEC / SUDDEN_FALL * MSEC, SEC / 4));
}

/* In core seconds. Slurm's clock runs on in a job that is frozen and not suspended. */
static double work_done(const struct job *job, struct now now)
{
    const struct job_view *view = &job->view;
    time_t ran = view->run_time + (view->running_since ? now.wall - view->running_since : 0);
    double seconds = (double)ran - (double)job_lost(job, now.mono) / SEC;

    return MAX(seconds, 1) * MAX(view->cores, 1) * MAX(view->nodes, 1);
}

static bool is_better(const struct candidate *a, const struct candidate *b, uint64_t needed,
                      struct now now)
{
    if (a->frees < needed || b->frees < needed)
        return a->frees > b->frees;
    return work_done(a->job, now) < work_done(b->job, now);
}

struct job *choose_victim(const struct candidate *candidates, size_t count, uint64_t needed,
                          struct now now)
{
    const struct candidate *best = NULL;

    for (size_t i = 0; i < count; i++)
        if (!best || is_better(&candidates[i], best, needed, now))
            best = &candidates[i];
    return best ? best->job : NULL;
}
