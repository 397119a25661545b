/* Which nodes to wake and which to power down. No I/O and no clock. */
#pragma once

#include "common/slurm/standing.h"
#include "pool/margin/forecast.h"

struct margin {
    struct margin_section settings;
    struct forecast forecast;
    bool learnt; /* the forecast has changed; for the caller to clear */

    unsigned wanted, ready; /* nodes; those that are waking count as ready */
    /* Since when there has always been at least one free node too many, at least two, and so on. */
    time_t *surplus_since;
    size_t surplus;
};

enum power_order {
    ORDER_NONE,
    ORDER_WAKE,
    ORDER_SLEEP,
};

struct margin_node {
    const char *name;
    uint64_t margins; /* a bit for each whose partition has it */
    enum standing standing;
    bool may_sleep;
    uint32_t weight;
    time_t last_busy;

    enum power_order order; /* the result */
};

void margins_plan(struct margin margins[], size_t margin_count, struct margin_node nodes[],
                  size_t node_count, time_t now);
void margin_done(struct margin *margin);
