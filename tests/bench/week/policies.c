/* Ours runs the agent's own decide() and plan(). The others are models. */
#include <math.h>

#include "common/util.h"
#include "tests/bench/week/week.h"

static struct verdict ours(struct node *node, const struct settings *settings, int minute,
                           bool room_elsewhere)
{
    struct now now = {(time_t)minute * 60, DAY + (usec_t)minute * MINUTE};
    struct signs *signs = &node->facts.signs;
    struct verdict verdict = {0};

    if (signs->input.ongoing)
        signs->input.last = now.mono;
    signs->input.ongoing = node->owner->typing[minute];
    signs->load = node->owner->load[minute] > settings->load.above.value / 100 * node->cores;
    visit_update(&node->facts.visit, signs, settings->input.idle_after, now.mono);

    struct situation situation = {decide(&node->facts, settings, now), settings->pause.evict_after,
                                  .now = now.mono, .wall = now.wall};
    for (size_t i = 0; i < node->count; i++)
        node->jobs[i].view.run_time = (time_t)(node->tasks[i]->done * 60);
    verdict.admits = plan(&situation, node->jobs, node->count).drain ? 0 : node->cores;
    for (size_t i = 0; i < node->count; i++) {
        struct job *job = &node->jobs[i];

        verdict.stops = job->target.grip == GRIP_FREEZE;
        job->paused_since = !verdict.stops ? 0 : job->paused_since ? job->paused_since : now.mono;
        verdict.kills[i] = job->target.cause && room_elsewhere;
    }
    return verdict;
}

/* On weekdays: drain at 06:00, kill at 08:00, resume at 18:00. */
static struct verdict timers(struct node *node, const struct settings *settings, int minute,
                             bool room_elsewhere)
{
    int hour = minute % DAY_MINUTES / 60;
    bool weekday = minute / DAY_MINUTES % 7 >= 2;
    struct verdict verdict = {.admits = weekday && hour >= 6 && hour < 18 ? 0 : node->cores};

    memset(verdict.kills, weekday && hour == 8, sizeof verdict.kills);
    return verdict;
}

/* `use POLICY : Desktop`. In its favour, the owner's load only keeps slots from starting jobs. */
static struct verdict htcondor(struct node *node, const struct settings *settings, int minute,
                               bool room_elsewhere)
{
    enum {
        START_IDLE = 15,
        CONTINUE_IDLE = 5,
        MAX_SUSPEND = 10
    };
    int idle = minute - node->last_input;
    int busy_slots = (int)ceil(node->owner->load[minute] - 0.3);
    struct verdict verdict = {.admits = idle > START_IDLE ? node->cores - busy_slots : 0,
                              .stops = idle <= CONTINUE_IDLE};

    node->suspended_for = verdict.stops ? node->suspended_for + 1 : 0;
    memset(verdict.kills, node->suspended_for > MAX_SUSPEND, sizeof verdict.kills);
    return verdict;
}

const struct policy policies[] = {
    {"slurm-yield", ours, 0.001},
    {"Timers", timers, 60},
    {"HTCondor", htcondor, 5.3},
    {"`admit_after = 10min`", ours, 0.001, "input.admit_after", "10min"},
    {"`admit_after = 1h`", ours, 0.001, "input.admit_after", "1h"},
    {"`evict_after = auto`", ours, 0.001, "pause.evict_after", "auto"},
    {"`load.action = share`", ours, 0.001, "load.action", "share"},
};
const size_t policy_count = LENGTH(policies);
