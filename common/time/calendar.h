/* Weekly hours less holidays, by the local wall clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/time/clock.h"

#define WEEK_MINUTES (7 * 24 * 60)
#define MAX_HOLIDAYS 256

struct week {
    uint8_t minutes[WEEK_MINUTES / 8]; /* a bit for each minute from Monday 00:00 */
};

struct holidays {
    size_t count;
    struct {
        int first, last; /* as YYYYMMDD, both included */
    } ranges[MAX_HOLIDAYS];
};

struct calendar {
    struct week week;
    struct holidays holidays;
};

struct span {
    time_t from, until;
};

/* The work hours that hold at `at`, else the next ones. `from` is their true start, also when that
 * is past (looking back a week at most); `until` is TIME_NEVER if they have no end. False if there
 * are none to come. Reads no clock. */
bool calendar_next(const struct calendar *calendar, time_t at, struct span *span);
