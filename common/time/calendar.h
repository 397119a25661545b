/* Weekly hours less holidays, by the local wall clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/time/clock.h"

#define DAY_MINUTES (24 * 60)
#define WEEK_MINUTES (7 * DAY_MINUTES)
#define DAY_SECONDS ((time_t)24 * 60 * 60)
#define MAX_HOLIDAYS 256

struct week {
    uint8_t minutes[WEEK_MINUTES / 8]; /* a bit for each minute from Monday 00:00 */
};

/* In both, a minute past the week's end counts on from Monday. */
static inline bool week_has(const struct week *week, int minute)
{
    return week->minutes[minute % WEEK_MINUTES / 8] >> (minute % 8) & 1;
}

static inline void week_add(struct week *week, int from, int until)
{
    for (int minute = from; minute < until; minute++)
        week->minutes[minute % WEEK_MINUTES / 8] |= 1U << (minute % 8);
}

struct holidays {
    size_t count;
    struct {
        int first, last; /* as YYYYMMDD, both included */
    } ranges[MAX_HOLIDAYS];
};

/* As YYYYMMDD. */
static inline int date_of(const struct tm *tm)
{
    return (tm->tm_year + 1900) * 10000 + (tm->tm_mon + 1) * 100 + tm->tm_mday;
}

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
/* Keeps *span at what calendar_next() gives, or at TIME_NEVER. Zero it to have it found anew. */
void calendar_follow(const struct calendar *calendar, time_t at, struct span *span);

/* The first moment of the local day that lies so many days after the one that holds `at`. */
time_t day_start(time_t at, int days);
/* When the local clock shows `wall`, a date and time given as by timegm(). Where it does so twice:
 * the first that is later than `after`. Where it skips that time: as if it had not been set. */
time_t wall_to_moment(time_t wall, time_t after);
/* What the local clock shows at a moment, as by timegm(). */
time_t moment_to_wall(time_t moment);
