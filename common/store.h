/* The files of the state folder: JSON objects with a "format" number, replaced atomically by a
 * thread of their own, so that the event loop never waits for the disk. */
#pragma once

#include <jansson.h>
#include <systemd/sd-event.h>

struct store;

/* Runs on the event loop, with 0 or a negative errno. */
typedef void (*store_done)(int error, void *userdata);

/* With directory NULL nothing is read or kept. */
int store_new(struct store **ret, sd_event *event, const char *directory);
/* Finishes what is still to be written, and runs the callbacks. */
void store_free(struct store *store);

/* For when the loop has ended: blocks until all is written, and runs the callbacks. */
void store_wait(struct store *store);

/* Blocks, so it is for start-up. NULL if there is no such file. One that is damaged, or of a format
 * later than `format`, is logged and moved aside, and gives NULL too. */
json_t *store_load(struct store *store, const char *name, int format);
/* Takes over `object`. A later save of the same name may replace one that still waits. */
void store_save(struct store *store, const char *name, int format, json_t *object);
/* Calls `done` once all that was saved so far is on the disk, or has failed to get there. */
void store_flush(struct store *store, store_done done, void *userdata);
