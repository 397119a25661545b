#include <sys/param.h>

#include "common/settings/layers.h"
#include "common/util.h"
#include "tests/bench/week/week.h"

enum {
    WEEKS = 20,
    DESKTOPS = 2 * KINDS,
    NODES = DESKTOPS + 2,
    DESKTOP_CORES = 8
};
#define POOL_CORES (DESKTOPS * DESKTOP_CORES + (NODES - DESKTOPS) * MAX_CORES)
#define AWAY_AFTER 10
#define LATE_AFTER (2 * 60)

/* In core-minutes, but for the last four. */
struct score {
    double done, lost;
    double offered, used; /* on desktops whose owner is away */
    double disturbed, turnaround, late, jobs;
};

struct pool {
    const struct policy *policy;
    const struct settings *settings;
    struct node nodes[NODES];
    int admits[NODES];
    struct task *tasks;
    size_t task_count, first_waiting;
    struct score *score;
};

static int cores_in_use(const struct node *node)
{
    int cores = 0;

    for (size_t i = 0; i < node->count; i++)
        cores += node->tasks[i]->cores;
    return cores;
}

static void take_off(struct node *node, size_t index)
{
    node->tasks[index] = node->tasks[--node->count];
    node->jobs[index] = node->jobs[node->count];
}

static int most_room(const struct pool *pool)
{
    int room = 0;

    for (size_t n = 0; n < NODES; n++)
        room = MAX(room, pool->admits[n] - cores_in_use(&pool->nodes[n]));
    return room;
}

/* The oldest job that fits goes first, and dedicated nodes fill first. */
static void schedule(struct pool *pool, int minute)
{
    int room = most_room(pool);

    while (pool->first_waiting < pool->task_count && pool->tasks[pool->first_waiting].placed)
        pool->first_waiting++;
    for (struct task *task = &pool->tasks[pool->first_waiting];
         room > 0 && task < pool->tasks + pool->task_count && task->arrives <= minute; task++) {
        size_t n = NODES - 1;

        if (task->placed || task->cores > room)
            continue;
        while (pool->admits[n] - cores_in_use(&pool->nodes[n]) < task->cores)
            n--;

        struct node *node = &pool->nodes[n];
        node->jobs[node->count] =
            (struct job){.here = true, .view = {.state = SEEN_RUNNING, .requeueable = true}};
        node->tasks[node->count++] = task;
        task->placed = true;
        room = most_room(pool);
    }
}

/* True if the node's jobs run in this minute. */
static bool govern(struct pool *pool, size_t n, int minute, bool was_running)
{
    struct node *node = &pool->nodes[n];
    bool typing = node->owner->typing[minute];

    node->last_input = typing ? minute : node->last_input;
    if (typing && was_running && node->count > 0)
        pool->score->disturbed += pool->policy->reaction;

    struct verdict verdict = pool->policy->judge(node, pool->settings, minute, most_room(pool) > 2);
    for (size_t i = node->count; i-- > 0;) {
        struct task *task = node->tasks[i];

        if (!verdict.kills[i])
            continue;
        pool->score->lost += task->done * task->cores;
        *task = (struct task){task->arrives, task->cores, task->minutes};
        pool->first_waiting = MIN(pool->first_waiting, (size_t)(task - pool->tasks));
        take_off(node, i);
    }
    pool->admits[n] = verdict.admits;
    return !verdict.stops;
}

static void work(struct pool *pool, struct node *node, int minute, bool running)
{
    double left = node->cores - (node->owner ? node->owner->load[minute] : 0.0);
    double done = running ? MIN(left, cores_in_use(node)) : 0;
    double speed = done > 0 ? done / cores_in_use(node) : 0;

    pool->score->done += done;
    if (node->owner && minute - node->last_input > AWAY_AFTER) {
        pool->score->offered += left;
        pool->score->used += done;
    }
    for (size_t i = node->count; i-- > 0;) {
        struct task *task = node->tasks[i];

        task->done += speed;
        if (task->done >= task->minutes) {
            task->finished = minute + 1;
            take_off(node, i);
        }
    }
}

static void live_week(struct pool *pool, struct score *score)
{
    struct score unscored = {0};
    bool running[NODES];

    memset(running, true, sizeof running);
    for (int minute = 0; minute < MINUTES; minute++) {
        pool->score = minute < WARM_UP ? &unscored : score;
        for (size_t n = 0; n < DESKTOPS; n++)
            running[n] = govern(pool, n, minute, running[n]);
        schedule(pool, minute);
        for (size_t n = 0; n < NODES; n++)
            work(pool, &pool->nodes[n], minute, running[n]);
    }
    /* The jobs of Monday to Friday; one that is not done by Sunday night counts until then. */
    for (const struct task *task = pool->tasks; task < pool->tasks + pool->task_count; task++)
        if (task->arrives >= WARM_UP && task->arrives < WARM_UP + 5 * DAY_MINUTES) {
            int took = (task->finished ? task->finished : MINUTES) - task->arrives;

            score->turnaround += took;
            score->late += took > task->minutes + LATE_AFTER;
            score->jobs++;
        }
}

static struct score simulate(const struct policy *policy, bool long_jobs, double demand)
{
    static struct owner owners[DESKTOPS];
    struct layers *layers = layers_new();
    struct score score = {0};

    if (policy->key &&
        layers_set(layers, ORIGIN_FILE, key_find(policy->key, NULL), policy->value, NULL) < 0)
        abort();
    for (int week = 0; week < WEEKS; week++) {
        unsigned short seed[3] = {2027, (unsigned short)week, (unsigned short)week};
        AUTO_FREE struct pool *pool = NEW(struct pool);

        *pool = (struct pool){policy, layers_settings(layers)};
        for (size_t n = 0; n < NODES; n++) {
            pool->admits[n] = n < DESKTOPS ? DESKTOP_CORES : MAX_CORES;
            pool->nodes[n] =
                (struct node){n < DESKTOPS ? &owners[n] : NULL, pool->admits[n], -MINUTES};
            if (n < DESKTOPS)
                generate_owner(&owners[n], n % KINDS, seed);
        }
        pool->tasks = generate_tasks(&pool->task_count, long_jobs, demand * POOL_CORES, seed);
        live_week(pool, &score);
        free(pool->tasks);
    }
    layers_free(layers);
    return score;
}

int main(void)
{
    for (int long_jobs = 1; long_jobs >= 0; long_jobs--) {
        printf("| %s | Useful core-hours | Lost | Of the time away | Owners disturbed | Turnaround "
               "| Late |\n|---|--:|--:|--:|--:|--:|--:|\n",
               long_jobs ? "Mixed jobs" : "Short jobs");
        for (const struct policy *policy = policies; policy < policies + policy_count; policy++) {
            struct score full = simulate(policy, long_jobs, 2);
            struct score half = simulate(policy, long_jobs, 0.5);

            printf("| %s | %.0f | %.0f | %.1f %% | %.2f s | %.2f h | %.1f %% |\n", policy->name,
                   (full.done - full.lost) / 60 / WEEKS, full.lost / 60 / WEEKS,
                   100 * (full.used - full.lost) / full.offered, full.disturbed / WEEKS / DESKTOPS,
                   half.turnaround / half.jobs / 60, 100 * half.late / half.jobs);
        }
        printf("\n");
    }
    return 0;
}
