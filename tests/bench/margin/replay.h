/* A model of one partition under Slurm's power saving, with the product's planner in it. Each job
 * takes one node, in the order of arrival. */
#pragma once

#include "pool/margin/section.h"

#define REPLAY_NODES 32
#define BOOT_SECONDS 180

struct power_policy {
    const char *name;
    time_t suspend_time;          /* Slurm's own timer; 0: off */
    struct margin_section margin; /* off_after 0: none */
};

struct replay_result {
    unsigned jobs, delayed; /* the latter waited over ten seconds */
    double mean_wait;       /* in seconds */
    double node_hours;      /* powered, which includes booting and shutting down */
    unsigned boots;
};

/* Plays two weeks of the same habits and different jobs, and gives the figures of the second. */
struct replay_result replay(const struct power_policy *policy, unsigned seed);
