/* The arithmetic of sharing. Pure: no I/O and no clock. CPU use is in CPUs, memory in bytes. */
#pragma once

#include "common/policy/decide.h"
#include "common/policy/job.h"

#define MIB ((uint64_t)1 << 20)

/* Whether running jobs get only what the owner leaves. */
bool jobs_give_way(const struct decision *decision, const struct settings *settings);
/* Whether what the owner leaves of a machine is too little for its services. */
bool cpu_is_full(double left, double cpus);
/* The part of its time that a job has lost to `others`, the CPU used outside the jobs. */
double starved_part(unsigned runnable, unsigned cores, double got, double others);

/* With less free RAM and swap than this, memory is running out. */
uint64_t memory_reserve(uint64_t total, bool lending);
/* How long memory may go unwatched, `spare` above the reserve and falling so much a second. */
usec_t memory_patience(uint64_t spare, uint64_t fall, bool lending);

struct candidate {
    struct job *job;
    uint64_t frees;
};

/* Of those that free enough, the one that has done the least work; else the one that frees the
 * most. NULL if there is none. */
struct job *choose_victim(const struct candidate *candidates, size_t count, uint64_t needed,
                          struct now now);
