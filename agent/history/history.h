/* What the machine did and why, span by span, bounded on disk. */
#pragma once

#include <systemd/sd-bus.h>

#include "common/slurm/report.h"
#include "common/store.h"
#include "common/time/clock.h"

struct history;

struct history_use {
    const char *user;
    unsigned cores;
};

struct history_moment {
    const char *state, *reason, *detail; /* as on the bus */
    const struct history_use *uses;      /* one for each job that runs now; a user may recur */
    size_t use_count;
};

struct history *history_new(struct store *store);
/* Ends the current span and saves it. */
void history_free(struct history *history, struct now now);

/* This holds from now on. Called after every change, and at least once a minute; cheap when nothing
 * differs. Time that the machine slept through or was off belongs to no span. */
void history_note(struct history *history, const struct history_moment *moment, struct now now);
/* The time lent on each of the last days. */
struct tally history_tally(const struct history *history, struct now now);
/* Appends the reply of GetHistory. */
int history_append(struct history *history, sd_bus_message *message, time_t since, struct now now);
