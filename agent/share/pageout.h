/* Moves a paused job's memory to swap, in a thread of its own: the kernel takes seconds over it. */
#pragma once

#include "agent/share/host.h"

struct pageout;

/* `done` is called on the event loop. */
struct pageout *pageout_new(const struct share_host *host, void (*done)(void *userdata),
                            void *userdata);
void pageout_free(struct pageout *pageout);

/* Goes on until so much RAM is available, or the job has nothing more to give. */
void pageout_start(struct pageout *pageout, uint32_t job, uint64_t goal);
/* The job that is being moved, or 0. */
uint32_t pageout_job(const struct pageout *pageout);
/* Does not wait. */
void pageout_cancel(struct pageout *pageout);
