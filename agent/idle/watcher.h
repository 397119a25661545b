/* One way to learn of a display's input. */
#pragma once

#include <systemd/sd-bus.h>

#include "agent/idle/link.h"

struct login {
    sd_event *event;
    sd_bus *bus;             /* the session bus, or NULL */
    struct desktop *desktop; /* NULL without that bus */
    struct link *link;
};

struct watcher {
    /* -EOPNOTSUPP where the display does not offer it, and -EALREADY where another reporter
     * watches. Ends the event loop when the display goes. `close` follows even if it fails. */
    int (*open)(void **state, const struct login *login);
    /* From now on, tells the link when input begins and when it has been absent for so long. */
    void (*watch)(void *state, usec_t quiet_after);
    void (*close)(void *state);
};

extern const struct watcher x11_watcher, wayland_watcher, mutter_watcher;
