/* Divides the CPU between the owner, the system's services and the jobs.
 *
 * Jobs share a slice with the services, and that slice competes with the owner's as an equal,
 * whatever happens inside it. So the slice gets a low weight, and the jobs a low weight within it.
 * That is right until the owner fills the machine, when the services would starve with the jobs.
 * For that time the slice has its own weight again, and a quota holds the jobs back instead. */
#pragma once

#include "agent/share/host.h"

struct cpu;

struct cpu *cpu_new(const struct share_host *host);
void cpu_free(struct cpu *cpu);

/* States the overrides that it wants now, and sets its timer. */
void cpu_update(struct cpu *cpu);
/* The CPU time that all but the jobs have used since the boot. Without a unit: all of it. */
usec_t cpu_of_others(const struct unit *unit);
