/* Runs what may block on a thread, one piece at a time, and reports back on the event loop. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-event.h>

struct worker;

/* What `work` uses is its alone from worker_start() until `done` is called, so there is no lock for
 * the loop to wait on. */
struct worker *worker_new(sd_event *event, void (*work)(void *userdata),
                          void (*done)(void *userdata), void *userdata);
/* Waits for the work under way, and does not call `done`. */
void worker_free(struct worker *worker);

void worker_start(struct worker *worker);
bool worker_is_busy(const struct worker *worker);
/* For when the loop has ended: blocks until it is idle, and calls `done`, which may start more. */
void worker_wait(struct worker *worker);
