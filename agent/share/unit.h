/* The cgroup that holds all of the node's jobs in the CPU's hierarchy: Slurm's scope, or slurmd's
 * service where Slurm makes no cgroups. No cgroup is touched unless this one is found. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/time/clock.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

struct unit {
    char *folder; /* NULL if there is none */
    char *slice;  /* the one above it, which competes with the owner's; NULL if that is the root */
    bool v1;
};

/* Takes the unit of a job's process, if it is in one. True if that is news. */
bool unit_find(struct unit *unit, pid_t pid);
void unit_forget(struct unit *unit);
/* All that its processes have ever used; 0 if there is no unit. */
usec_t unit_cpu(const struct unit *unit);
/* Whether a step's cgroup, which may be NULL, has the unit's controllers. */
bool unit_holds(const struct unit *unit, const char *cgroup);
