/* A job's processes: what they use, and their priority. What is set here is inherited. */
#pragma once

#include "agent/jobs/steps.h"

struct members {
    pid_t *pids;
    size_t count;
};

enum rank {
    RANK_UNTOUCHED,  /* as Slurm started it */
    RANK_EXPENDABLE, /* the first to be killed when memory runs out */
    RANK_LAST,       /* also the last to get the CPU and the disk */
};

struct cpu_use {
    usec_t time;       /* with that of the children that have ended */
    unsigned runnable; /* threads */
};

/* Lists them, without slurmstepd. */
struct members members_of(const struct steps *steps, uint32_t job);
void members_done(struct members *members);
#define AUTO_MEMBERS CLEANUP(members_done)

/* Needs no record to go back to a higher rank, so it also undoes what an earlier agent did. */
void members_rank(const struct members *members, enum rank rank);
struct cpu_use members_cpu(const struct members *members);
/* The bytes of RAM and swap that their end would free. */
uint64_t members_memory(const struct members *members);
void members_kill(const struct members *members);
