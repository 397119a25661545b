/* Keeps the agent told of this login's state, across restarts of the agent and of the bus. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-event.h>

#include "common/time/clock.h"

struct link;

/* What is known of the screen. It is held while some HOLD is set and no DARK. */
enum screen_sign {
    HOLD_DISPLAY = 1 << 0,
    HOLD_DESKTOP = 1 << 1,
    DARK_DISPLAY = 1 << 2,
    DARK_DESKTOP = 1 << 3,
};

/* `watch` is called with the agent's QuietAfter when that is first known, and when it changes. */
int link_new(struct link **ret, sd_event *event, void (*watch)(usec_t quiet_after, void *userdata),
             void *userdata);
void link_free(struct link *link);

/* Input began, or has been absent for `idle`. Nothing is reported before the first of these. */
void link_input(struct link *link);
void link_quiet(struct link *link, usec_t idle);
void link_screen(struct link *link, enum screen_sign sign, bool on);
bool link_is_held(const struct link *link);
