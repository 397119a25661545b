/* Visits the jobs' processes, to rank them and to see whether they starve. A round takes one job
 * on each turn of the loop, so that it never holds up the hand-back. */
#pragma once

#include "agent/share/host.h"

struct rounds;

struct rounds *rounds_new(const struct share_host *host);
void rounds_free(struct rounds *rounds);

/* Follows the jobs and the decision. An agent that is stopping puts every rank back at once. */
void rounds_update(struct rounds *rounds, usec_t now);
