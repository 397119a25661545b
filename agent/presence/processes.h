/* The machine's processes, sorted into the cluster's, the kernel's and the rest, which count as
 * the owner's. A scan reads /proc only for those that have run since the last. */
#pragma once

#include "agent/presence/presence.h"

struct processes;

struct processes *processes_new(const struct presence_host *host);
void processes_free(struct processes *processes);
void processes_scan(struct processes *processes);

/* The CPU time that the owner's processes used between the first scan and the last. */
usec_t processes_owner_cpu(const struct processes *processes);
/* Some of the CPU time that the cluster's processes used since the last call: that of those which
 * a scan has seen. It needs no scan, and costs one system call for each. */
usec_t processes_take_cluster_cpu(struct processes *processes);

/* Whether, at the last scan, the owner ran a program of this name. */
bool processes_owner_runs(struct processes *processes, const char *name);
/* Whether, at the last scan, this was the controlling terminal of a job. */
bool processes_job_has_terminal(struct processes *processes, dev_t terminal);
