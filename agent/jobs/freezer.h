/* The ways to stop a step: its cgroup (v1 or v2), or signals where Slurm keeps no cgroups. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A step as the kernel knows it. */
struct tasks {
    const char *node;
    uint32_t job;
    char name[32]; /* as Slurm writes it: batch, extern, 0, 0+1 */
    pid_t daemon;  /* its slurmstepd */

    char *cgroup;  /* the folder that Slurm itself freezes */
    char *control; /* the file in it; a write by anyone shows in inotify */
    int fd;

    pid_t reaper, session; /* who adopts the step's orphans, and where they were born */
    uint64_t born;
};

enum {
    TASKS_RUN = 1 << 0,
    TASKS_STOPPED = 1 << 1,
};

struct freezer {
    /* False while the step is not yet laid out this way. */
    bool (*attach)(struct tasks *tasks);
    /* Never waits for the tasks to come to rest. */
    void (*freeze)(const struct tasks *tasks);
    /* `signalled`: Slurm's suspend has left a SIGTSTP pending, which must be taken back. */
    void (*thaw)(const struct tasks *tasks, bool signalled);
    /* TASKS_RUN, TASKS_STOPPED, both or neither. */
    unsigned (*observe)(const struct tasks *tasks);
    /* Optional. Stops or continues what has left the step and is out of Slurm's sight. Slower. */
    void (*sweep)(const struct tasks *tasks, bool stop);
    /* Optional. Whether the tasks have been killed, and need a thaw to die. */
    bool (*doomed)(const struct tasks *tasks);
};

extern const struct freezer freezer_v1, freezer_v2, freezer_signals;
