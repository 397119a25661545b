/* What the sources of presence share. */
#pragma once

#include "agent/presence/presence.h"
#include "common/timer.h"

struct login;

struct presence {
    sd_event *event;
    sd_bus *bus;
    const struct settings *settings;
    struct presence_host host;
    struct signs signs;
    sd_event_source *tick;
    struct processes *processes;

    struct reporters *reporters;
    struct evdev *evdev;
    struct logins *logins;
    struct terminals *terminals;
    struct load *load;
    struct programs *programs;
    struct battery *battery;
    struct departure_watch *departure;
    struct awake *awake;
};

/* All but `start`, `stop` and `check` are optional. */
struct source {
    const char *name;
    /* These three do not call the host. `stop` also follows a `start` that failed, and
     * `configure` follows the start and each change of the settings. */
    int (*start)(struct presence *presence);
    void (*stop)(struct presence *presence);
    void (*configure)(struct presence *presence);
    /* Adds what it has seen. This is on the way to the hand-back, so it does no I/O. */
    void (*fill)(struct presence *presence, struct signs *signs);
    bool (*wants_tick)(const struct presence *presence);
    void (*tick)(struct presence *presence, usec_t now);
    /* Whether it works, and a remark for the Sources property. */
    bool (*check)(const struct presence *presence, const char **remark);
};

#define REMARK_OFF "Off, since its action is lend"

extern const struct source reporters_source, evdev_source, logins_source, terminals_source,
    load_source, programs_source, battery_source, departure_source, awake_source;

/* A source calls the first when it has seen something new, and the second when it has only come
 * to want ticks. */
void presence_update(struct presence *presence);
void presence_plan_tick(struct presence *presence);

static inline void activity_merge(struct activity *into, struct activity from)
{
    into->ongoing |= from.ongoing;
    if (from.last > into->last)
        into->last = from.last;
}

/* For what is either on or off, and so was last seen when it began or ended. */
static inline void activity_switch(struct activity *activity, bool on)
{
    if (on != activity->ongoing)
        *activity = (struct activity){on, clock_usec(CLOCK_MONOTONIC)};
}

/* A span after which a source gives up on the owner, cut down where idle_after is shorter. */
static inline usec_t within_idle_after(const struct presence *presence, usec_t span)
{
    return presence->settings->input.idle_after < span ? presence->settings->input.idle_after
                                                       : span;
}

/* What the sources ask of each other. */
bool reporters_watch(const struct presence *presence, const struct login *login);
bool evdev_works(const struct presence *presence);
/* Counts the typing that a login's terminal had before we knew of it. */
void terminals_recall(struct presence *presence, const char *name);
bool battery_is_laptop(const struct presence *presence);
void awake_review(struct presence *presence);
