/* What the sources of presence share. */
#pragma once

#include "agent/presence/presence.h"

struct presence {
    sd_event *event;
    sd_bus *bus;
    const struct settings *settings;
    struct presence_host host;
    struct signs signs;

    struct reporters *reporters;
};

struct source {
    const char *name;
    /* Neither calls the host. `stop` also follows a `start` that failed. */
    int (*start)(struct presence *presence);
    void (*stop)(struct presence *presence);
    /* Adds what it has seen. This is on the way to the hand-back, so it does no I/O. */
    void (*fill)(const struct presence *presence, struct signs *signs);
    /* Whether it works, and a remark for the Sources property. */
    bool (*check)(const struct presence *presence, const char **remark);
};

extern const struct source reporters_source;

/* A source calls this when it has seen something new. */
void presence_update(struct presence *presence);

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

uid_t reporters_latest_user(const struct presence *presence);
