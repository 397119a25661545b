/* What must outlast the agent: the owner's choices, and what we intend and have done to each job.
 * The copy in the runtime folder serves until the next boot, whatever happens to the disk. */
#pragma once

#include "agent/agent.h"

void journal_load(struct agent *agent);
/* Hands it to the store, if it differs from what was last written. */
void journal_save(struct agent *agent);
