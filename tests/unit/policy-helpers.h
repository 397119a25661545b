#pragma once

#include "common/policy/plan.h"
#include "tests/unit/time-helpers.h"

#define WALL ((time_t)1800000000)
#define MONO (100 * DAY)

static inline struct settings usual_settings(void)
{
    return (struct settings){
        .input = {ACTION_PAUSE, 10 * MINUTE, HOUR},
        .terminal.action = ACTION_PAUSE,
        .battery.action = ACTION_PAUSE,
        .load.action = ACTION_PAUSE,
        .programs.action = ACTION_PAUSE,
        .hours.action = ACTION_PAUSE,
        .pause.evict_after = USEC_NEVER,
    };
}
