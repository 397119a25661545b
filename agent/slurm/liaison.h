/* The agent's side of the talk with Slurm: first who we are, then round after round. */
#pragma once

#include "agent/agent.h"

struct liaison *liaison_new(struct agent *agent);
void liaison_free(struct liaison *liaison);

/* Asks what is due, unless a question is open. Lowers *next to when something will be due. */
void liaison_run(struct liaison *liaison, usec_t now, usec_t *next);
/* Has slurm.conf read again, and the node found again. */
void liaison_restart(struct liaison *liaison);
