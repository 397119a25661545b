#include "tests/bench/margin/replay.h"

#include <sys/param.h>

#include "common/util.h"
#include "pool/margin/plan.h"

#define STEP ((time_t)(TICK / SEC))
#define SHUTDOWN_SECONDS 30
#define WEEK ((time_t)7 * 24 * 3600)
#define A_MONDAY ((time_t)1799020800)

struct job {
    time_t submitted, length;
};

struct machine {
    time_t up_at, down_at, busy_until; /* down_at is 0 while it is up or booting */
};

struct model {
    struct machine machines[REPLAY_NODES];
    struct margin_node nodes[REPLAY_NODES];
    struct job *jobs;
    size_t count, next;
    struct replay_result result;
};

/* Single jobs at any time, and in office hours also bursts of two to eight. */
static void submit_jobs(struct model *model, unsigned seed)
{
    unsigned short dice[3] = {(unsigned short)seed, 7, 7};

    for (time_t minute = 0; minute < 2 * WEEK / 60; minute++) {
        time_t day = minute / 60 / 24 % 7, hour = minute / 60 % 24;
        bool office = day < 5 && hour >= 9 && hour < 18;
        long count = erand48(dice) < (office ? 3.0 : 0.5) / 60;

        if (office && erand48(dice) < 1.0 / 60)
            count += 2 + nrand48(dice) % 7;
        while (count-- > 0)
            APPEND(model->jobs, model->count) =
                (struct job){A_MONDAY + minute * 60, 60 * (5 + nrand48(dice) % 86)};
    }
}

static enum standing standing_of(const struct machine *machine, time_t now)
{
    if (machine->down_at)
        return now < machine->down_at ? STANDING_DOZING : STANDING_ASLEEP;
    if (now < machine->busy_until)
        return STANDING_BUSY;
    return now < machine->up_at ? STANDING_WAKING : STANDING_FREE;
}

static void boot(struct model *model, struct machine *machine, time_t now)
{
    *machine = (struct machine){.up_at = now + BOOT_SECONDS};
    model->result.boots++;
}

/* Like Slurm, it takes a node that is up, else one that is booting, and else wakes one. */
static struct machine *pick(struct model *model, time_t now)
{
    static const enum standing order[] = {STANDING_FREE, STANDING_WAKING, STANDING_ASLEEP};

    for (size_t i = 0; i < LENGTH(order); i++)
        for (size_t node = 0; node < REPLAY_NODES; node++)
            if (standing_of(&model->machines[node], now) == order[i])
                return &model->machines[node];
    return NULL;
}

static void start_jobs(struct model *model, time_t now)
{
    for (; model->next < model->count && model->jobs[model->next].submitted <= now; model->next++) {
        const struct job *job = &model->jobs[model->next];
        struct machine *machine = pick(model, now);

        if (!machine)
            return;
        if (machine->down_at)
            boot(model, machine, now);

        time_t start = MAX(now, machine->up_at);
        machine->busy_until = start + job->length;
        model->result.jobs++;
        model->result.delayed += start - job->submitted > 10;
        model->result.mean_wait += (double)(start - job->submitted);
    }
}

static void save_power(struct model *model, const struct power_policy *policy,
                       struct margin *margin, time_t now)
{
    for (size_t i = 0; i < REPLAY_NODES; i++) {
        const struct machine *machine = &model->machines[i];

        model->nodes[i] = (struct margin_node){
            .margins = 1,
            .standing = standing_of(machine, now),
            .may_sleep = true,
            .last_busy = MAX(machine->up_at, machine->busy_until),
        };
    }
    if (policy->margin.off_after)
        margins_plan(margin, 1, model->nodes, REPLAY_NODES, now);
    for (size_t i = 0; i < REPLAY_NODES; i++) {
        const struct margin_node *node = &model->nodes[i];
        bool timed_out = policy->suspend_time && node->standing == STANDING_FREE &&
                         now >= node->last_busy + policy->suspend_time;

        if (node->order == ORDER_WAKE)
            boot(model, &model->machines[i], now);
        else if (node->order == ORDER_SLEEP || timed_out)
            model->machines[i].down_at = now + SHUTDOWN_SECONDS;
        model->result.node_hours += node->standing == STANDING_ASLEEP ? 0 : (double)STEP / 3600;
    }
}

struct replay_result replay(const struct power_policy *policy, unsigned seed)
{
    struct model model = {0};
    struct margin margin = {policy->margin};

    submit_jobs(&model, seed);
    for (time_t now = A_MONDAY; now < A_MONDAY + 2 * WEEK; now += STEP) {
        if (now == A_MONDAY + WEEK)
            model.result = (struct replay_result){0};
        start_jobs(&model, now);
        save_power(&model, policy, &margin, now);
    }
    model.result.mean_wait /= model.result.jobs;
    margin_done(&margin);
    free(model.jobs);
    return model.result;
}
