/* A simulated week of a small pool, minute by minute. docs/simulation.md gives the model. */
#pragma once

#include "common/policy/plan.h"

#define DAY_MINUTES (24 * 60)
/* From the Saturday before, so that Monday finds the desktops at work. */
#define WARM_UP (2 * DAY_MINUTES)
#define MINUTES (WARM_UP + WEEK_MINUTES)

enum kind {
    REGULAR,
    IRREGULAR,
    NIGHT_WORKER,
    BUSY_BROWSER,
    KINDS
};

struct owner {
    bool typing[MINUTES];
    float load[MINUTES]; /* in cores */
};

struct task {
    int arrives, cores, minutes;
    double done;
    int finished; /* when; 0 until then */
    bool placed;
};

#define MAX_CORES 16

struct node {
    const struct owner *owner; /* NULL if it is dedicated */
    int cores;
    int last_input;
    size_t count;
    struct task *tasks[MAX_CORES];
    struct job jobs[MAX_CORES];
    struct facts facts;
    int suspended_for; /* by HTCondor's policy */
};

/* What a policy makes of one node for one minute. */
struct verdict {
    int admits; /* up to so many cores in use */
    bool stops, kills[MAX_CORES];
};

struct policy {
    const char *name;
    struct verdict (*judge)(struct node *node, const struct settings *settings, int minute,
                            bool room_elsewhere);
    double reaction;         /* seconds from the owner's return to the stop */
    const char *key, *value; /* a setting of ours that differs from the default */
};

extern const struct policy policies[];
extern const size_t policy_count;

void generate_owner(struct owner *owner, enum kind kind, unsigned short seed[3]);
/* Jobs that ask for `demand` core-minutes a minute, in order of arrival. */
struct task *generate_tasks(size_t *count, bool long_jobs, double demand, unsigned short seed[3]);
