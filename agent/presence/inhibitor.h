/* One of logind's inhibitor locks. */
#pragma once

#include "agent/presence/peer.h"
#include "agent/presence/source.h"

struct inhibitor {
    const char *what, *why, *mode;
    void (*logind_started)(struct presence *presence); /* optional */

    struct presence *presence;
    struct peer logind;
    sd_bus_slot *slot;
    bool wanted, refused;
    int fd;
};

/* The caller fills in what, why and mode, and may give `logind` a handler for signals, whose
 * userdata is the inhibitor. */
int inhibitor_start(struct inhibitor *inhibitor, struct presence *presence);
void inhibitor_stop(struct inhibitor *inhibitor);
/* Holds the lock, whenever logind is there to give it, or lets it go at once. */
void inhibitor_want(struct inhibitor *inhibitor, bool wanted);
/* Whether logind is there, and has not refused. */
bool inhibitor_works(const struct inhibitor *inhibitor);
