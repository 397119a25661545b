/* Values of ours in cgroup files, and what they have replaced.
 *
 * They are written directly, since a unit's property cannot be taken back: systemd would keep the
 * old value as a drop-in, above the admin's files. A file that systemd rewrites, as on
 * daemon-reload, gets our value again at once, and what systemd wrote is what is put back later. */
#pragma once

#include <systemd/sd-event.h>

#include "common/util.h"

struct overrides;

/* The record in the `runtime` folder lasts as long as the values do: until the next boot. What an
 * earlier agent has left in it is put back by the first commit that does not want it. */
struct overrides *overrides_new(sd_event *event, const char *runtime);
/* Leaves the values in force. */
void overrides_free(struct overrides *overrides);

/* Adds to what the next commit keeps. A file that does not exist is passed over. */
void overrides_want(struct overrides *overrides, const char *folder, const char *file,
                    const char *value);
/* The same for a number that should be no less than this. */
void overrides_want_at_least(struct overrides *overrides, const char *folder, const char *file,
                             uint64_t least);
/* Writes what was wanted since the last commit, and puts all else back. */
void overrides_commit(struct overrides *overrides);
