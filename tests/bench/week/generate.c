/* Owners and jobs. They are made up, not recorded. */
#include <math.h>

#include "common/util.h"
#include "tests/bench/week/week.h"

static int between(unsigned short seed[3], int least, int most)
{
    return least + (int)(nrand48(seed) % (most - least + 1));
}

/* Spells of work, with breaks for coffee and now and then for lunch or a meeting. */
static void attend(struct owner *owner, int from, int until, unsigned short seed[3])
{
    for (int minute = from; minute < until;) {
        for (int end = minute + between(seed, 20, 120); minute < end && minute < until; minute++)
            if (minute < MINUTES)
                owner->typing[minute] = true;
        minute += between(seed, 0, 2) ? between(seed, 3, 20) : between(seed, 30, 90);
    }
}

void generate_owner(struct owner *owner, enum kind kind, unsigned short seed[3])
{
    *owner = (struct owner){0};
    for (int day = 0; day < MINUTES / DAY_MINUTES; day++) {
        int midnight = day * DAY_MINUTES;
        bool weekday = day % 7 >= 2;
        int start = midnight + (kind == NIGHT_WORKER ? 19 * 60 : 8 * 60) + between(seed, 0, 90);
        bool runaway = kind == BUSY_BROWSER && between(seed, 0, 3) == 0;

        if (kind == IRREGULAR && between(seed, 0, 9) < (weekday ? 7 : 3)) {
            start = midnight + between(seed, 7 * 60, 16 * 60);
            attend(owner, start, start + between(seed, 60, 10 * 60), seed);
        } else if (kind != IRREGULAR && weekday) {
            attend(owner, start, start + between(seed, 8 * 60, 9 * 60), seed);
        }
        for (int minute = midnight; minute < midnight + DAY_MINUTES; minute++)
            owner->load[minute] = runaway ? 2.5F : kind == BUSY_BROWSER ? 0.8F : 0;
    }
}

struct task *generate_tasks(size_t *count, bool long_jobs, double demand, unsigned short seed[3])
{
    struct task *tasks = NULL;
    double mean_work = long_jobs ? 0.7 * 35 + 0.3 * 2 * 13 * 60 : 35;

    *count = 0;
    double at = 0;
    while (at < MINUTES) {
        struct task task = {(int)at, 1, between(seed, 10, 60)};

        if (long_jobs && between(seed, 0, 9) < 3)
            task = (struct task){(int)at, between(seed, 1, 3), between(seed, 2 * 60, 24 * 60)};
        APPEND(tasks, *count) = task;
        at -= log(1 - erand48(seed)) * mean_work / demand;
    }
    return tasks;
}
