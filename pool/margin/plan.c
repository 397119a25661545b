#include "pool/margin/plan.h"

#include <sys/param.h>

#include "common/util.h"

struct pool {
    struct margin *margins;
    size_t margin_count;
    struct margin_node *nodes;
    size_t node_count;
    time_t now;
};

#define EACH_NODE(item, pool)                                                                      \
    for (struct margin_node *item = (pool)->nodes; (item) < (pool)->nodes + (pool)->node_count;    \
         (item)++)
#define EACH_MARGIN_OF(item, node, pool)                                                           \
    for (struct margin *item = (pool)->margins; (item) < (pool)->margins + (pool)->margin_count;   \
         (item)++)                                                                                 \
        if ((node)->margins >> ((item) - (pool)->margins) & 1)

/* A new surplus is added at the end, so that a short one never ages into a reason to power down. */
static void set_surplus(struct margin *margin, size_t surplus, time_t now)
{
    margin->surplus = MIN(margin->surplus, surplus);
    while (margin->surplus < surplus)
        APPEND(margin->surplus_since, margin->surplus) = now;
}

static void take_stock(const struct pool *pool, size_t index)
{
    struct margin *margin = &pool->margins[index];
    unsigned counts[STANDING_COUNT] = {0};

    EACH_NODE (node, pool)
        counts[node->standing] += node->margins >> index & 1;
    margin->learnt |= forecast_note(&margin->forecast, counts[STANDING_BUSY], pool->now);
    margin->wanted = forecast_margin(&margin->forecast, margin->settings.idle, pool->now);
    margin->ready = counts[STANDING_FREE] + counts[STANDING_WAKING];
    set_surplus(margin, MAX(counts[STANDING_FREE], margin->wanted) - margin->wanted, pool->now);
}

/* The node that serves most of the margins that are short, and of those the one Slurm fills first.
 */
static bool wake_one(const struct pool *pool)
{
    struct margin_node *best = NULL;
    unsigned most_served = 0;

    EACH_NODE (node, pool) {
        unsigned served = 0;

        if (node->standing != STANDING_ASLEEP || node->order != ORDER_NONE)
            continue;
        EACH_MARGIN_OF (margin, node, pool)
            served += margin->ready < margin->wanted;
        if (served > most_served ||
            (best && served == most_served && node->weight < best->weight)) {
            best = node;
            most_served = served;
        }
    }
    if (!best)
        return false;
    best->order = ORDER_WAKE;
    EACH_MARGIN_OF (margin, best, pool)
        margin->ready++;
    return true;
}

static bool is_surplus(const struct pool *pool, const struct margin_node *node)
{
    if (!node->margins || node->standing != STANDING_FREE || !node->may_sleep ||
        node->order != ORDER_NONE)
        return false;
    EACH_MARGIN_OF (margin, node, pool)
        if (margin->surplus == 0 || MAX(margin->surplus_since[0], node->last_busy) +
                                            (time_t)(margin->settings.off_after / SEC) >
                                        pool->now)
            return false;
    return true;
}

/* What serves fewest margins goes first, so that overlapping ones share their idle nodes. */
static bool sleeps_before(const struct margin_node *a, const struct margin_node *b)
{
    int more = __builtin_popcountll(a->margins) - __builtin_popcountll(b->margins);

    return more != 0 ? more < 0 : a->weight >= b->weight;
}

static bool sleep_one(const struct pool *pool)
{
    struct margin_node *best = NULL;

    EACH_NODE (node, pool)
        if (is_surplus(pool, node) && (!best || sleeps_before(node, best)))
            best = node;
    if (!best)
        return false;
    best->order = ORDER_SLEEP;
    EACH_MARGIN_OF (margin, best, pool) {
        margin->ready--;
        memmove(margin->surplus_since, margin->surplus_since + 1,
                --margin->surplus * sizeof *margin->surplus_since);
    }
    return true;
}

void margins_plan(struct margin margins[], size_t margin_count, struct margin_node nodes[],
                  size_t node_count, time_t now)
{
    const struct pool pool = {margins, margin_count, nodes, node_count, now};

    EACH_NODE (node, &pool)
        node->order = ORDER_NONE;
    for (size_t i = 0; i < margin_count; i++)
        take_stock(&pool, i);
    while (wake_one(&pool) || sleep_one(&pool))
        continue;
}

void margin_done(struct margin *margin)
{
    free(margin->surplus_since);
}
