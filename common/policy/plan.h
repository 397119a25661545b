/* Turns a decision into a target for each job and for the node. Pure: no I/O and no clock. */
#pragma once

#include "common/policy/decide.h"
#include "common/policy/job.h"

/* Slurm stops a job 2 s after a suspend and queues a resume behind that, so changes that are closer
 * than this end in a late thaw under the owner. */
#define SETTLE (3 * SEC)

struct situation {
    struct decision decision;
    usec_t evict_after; /* as in the settings */
    bool evict_gpu_jobs;
    bool nudge;           /* the input may yet prove to be one */
    usec_t crowded_until; /* a job had to leave for want of memory, so `share` admits none */
    usec_t kill_wait;     /* Slurm's: how long an ending job may take */
    bool booked;          /* Slurm holds the reservations that it should */
    bool cores_busy; /* Slurm keeps no cores until jobs leave them, so no new job may take them */
    usec_t now;
    time_t wall;
};

struct plan {
    bool drain;
    usec_t next; /* with no new event, the targets hold until then */
};

/* Sets the target of each job. */
struct plan plan(const struct situation *situation, struct job *jobs, size_t count);

const char *cause_name(enum cause cause);
