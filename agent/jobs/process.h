/* Reads /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/time/clock.h"

struct process {
    char name[16];
    char state;
    pid_t parent, group, session;
    dev_t terminal;
    bool kernel;
    uint64_t children_cpu; /* of those that it has waited for, in clock ticks */
    uint64_t born;         /* in clock ticks since the boot */
};

typedef void (*process_visitor)(pid_t pid, void *userdata);

bool process_read(struct process *process, pid_t pid);
/* Visits each pid in a file that lists them. */
void process_each_listed(const char *path, process_visitor visit, void *userdata);
void process_each_child(pid_t pid, process_visitor visit, void *userdata);
/* Its path in the v1 hierarchy of this controller, or for "" in v2. To free; NULL if it has none.
 */
char *process_cgroup(pid_t pid, const char *controller);
/* The job that its environment says it runs in on this node (on any, for NULL), or 0. */
uint32_t process_job(pid_t pid, const char *node);
/* Whether Slurm started it for a job. Also true if it has gone, and so cannot be told. */
bool process_in_job(pid_t pid);
