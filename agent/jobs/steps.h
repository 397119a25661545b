/* Finds the node's steps with no help from the controller: each slurmstepd has a socket in slurmd's
 * spool folder. Keeps the ledger's jobs in step with them. */
#pragma once

#include <systemd/sd-event.h>

#include "agent/jobs/freezer.h"
#include "common/slurm/ledger.h"

struct steps;

/* `changed` is called when a job has come or gone, or Slurm should be asked about one. */
struct steps *steps_new(sd_event *event, struct ledger *ledger, void (*changed)(void *userdata),
                        void *userdata);
void steps_free(struct steps *steps);

/* Says where to look. Repeating it costs nothing. */
void steps_watch(struct steps *steps, const char *node, const char *spool, bool cgroups);
/* For people; NULL if there is none. */
const char *steps_problem(const struct steps *steps);
/* Freezes and thaws, as the jobs' targets ask. */
void steps_grip(struct steps *steps, usec_t now);
/* Gives the job's steps one by one, then NULL. *at begins at 0. */
const struct tasks *steps_next(const struct steps *steps, uint32_t job, size_t *at);
