/* Keeps jobs from taking the memory that the owner needs. As it gets scarcer: the kernel spares
 * keep.memory, paused jobs go to swap, and then a job is requeued. */
#pragma once

#include "agent/share/host.h"

struct memory;

struct memory *memory_new(const struct share_host *host);
void memory_free(struct memory *memory);

/* States the overrides that it wants now, and sets its timer. */
void memory_update(struct memory *memory);
