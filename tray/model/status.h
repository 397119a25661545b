/* What the agent shows, as plain data that no later change on the bus can pull away. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <time.h>

#include "common/util.h"

struct job {
    guint32 id, cores, gpus, nodes;
    const char *state, *name, *user;
    guint64 memory, run_time, time_limit;
    gint64 running_since;
    gboolean requeueable, own;
};

struct reservation {
    guint32 id;
    gint64 from, until;
    gboolean eject, mine;
};

struct setting {
    const char *key, *value, *origin;
    gboolean writable;
};

struct problem {
    const char *token, *sentence;
};

/* No text is NULL. Without an agent all is empty but for the one problem PROBLEM_NO_AGENT. */
struct status {
    bool connected;
    const char *state, *reason, *detail;
    gint64 until, idle_since;
    struct {
        const char *name;
        gint64 made, until;
    } choice;
    struct job *jobs;
    struct reservation *reservations;
    struct setting *settings;
    struct problem *problems;
    size_t job_count, reservation_count, setting_count, problem_count;
    GVariant *properties; /* owns the text */
};

#define PROBLEM_NO_AGENT "no-agent"

/* From the agent's properties as a{sv}, which it keeps; NULL if there is no agent. */
struct status *status_new(GVariant *properties);
void status_free(struct status *status);

/* How many jobs are in that state, or in any if it is NULL. The owner's own do not count. */
unsigned status_count_jobs(const struct status *status, const char *state);
/* NULL if there is no such thing. */
const struct setting *status_setting(const struct status *status, const char *key);
const struct reservation *status_reservation_at(const struct status *status, time_t at);

/* Seconds. */
guint64 job_run_time(const struct job *job, time_t now);
