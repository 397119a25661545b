/* What the presence sources have seen. Moments are monotonic, and 0 where there was none. */
#pragma once

#include <stdbool.h>

#include "common/time/clock.h"

struct activity {
    bool ongoing; /* some source has not yet fallen quiet, so `last` may be out of date */
    usec_t last;  /* the latest use that any source knows of */
};

enum departure {
    DEPARTURE_NONE,
    DEPARTURE_SLEEP,
    DEPARTURE_SHUTDOWN,
};

struct signs {
    struct activity input;    /* keyboard, mouse, remote desktop */
    struct activity terminal; /* an owner typing on a console or over ssh */
    struct activity screen;   /* a call or a film holds an unlocked screen on */
    usec_t greeted;           /* the last login or unlock */
    bool unwatched;           /* a desktop login has no working idle source */
    bool load;                /* CPU use outside the jobs is above load.above, after hysteresis */
    bool battery;
    char program[64];         /* the one of programs.names that runs, or empty */
    enum departure departure; /* logind has announced it, and waits for us */
};
