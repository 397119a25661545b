#include "common/time/calendar.h"

static time_t utc_offset(time_t at)
{
    struct tm tm = {0};

    localtime_r(&at, &tm);
    return tm.tm_gmtoff;
}

time_t moment_to_wall(time_t moment)
{
    return moment + utc_offset(moment);
}

time_t wall_to_moment(time_t wall, time_t after)
{
    /* mktime() settles a repeated hour by what it was asked before. */
    time_t by_old_offset = wall - utc_offset(wall - DAY_SECONDS);
    time_t by_new_offset = wall - utc_offset(wall + DAY_SECONDS);

    if (moment_to_wall(by_old_offset) == wall && by_old_offset > after)
        return by_old_offset;
    return moment_to_wall(by_new_offset) == wall ? by_new_offset : by_old_offset;
}

time_t day_start(time_t at, int days)
{
    return wall_to_moment((moment_to_wall(at) / DAY_SECONDS + days) * DAY_SECONDS, 0);
}

static bool is_holiday(const struct holidays *holidays, int date)
{
    for (size_t i = 0; i < holidays->count; i++)
        if (holidays->ranges[i].first <= date && date <= holidays->ranges[i].last)
            return true;
    return false;
}

static bool has_holiday_ahead(const struct holidays *holidays, time_t at)
{
    struct tm tm = {0};

    localtime_r(&at, &tm);
    for (size_t i = 0; i < holidays->count; i++)
        if (holidays->ranges[i].last >= date_of(&tm))
            return true;
    return false;
}

static bool is_all(const struct week *week, uint8_t bits)
{
    for (size_t i = 0; i < sizeof week->minutes; i++)
        if (week->minutes[i] != bits)
            return false;
    return true;
}

/* `until`, or the moment before it at which the clocks change. */
static time_t stop_at_clock_change(time_t from, time_t offset, time_t until)
{
    if (utc_offset(until) == offset)
        return until;
    while (until - from > 1) {
        time_t middle = from + (until - from) / 2;

        if (utc_offset(middle) == offset)
            from = middle;
        else
            until = middle;
    }
    return until;
}

/* Whether `at` is in work hours. That stays so at least until *next, at most a day later. */
static bool step(const struct calendar *calendar, time_t at, time_t *next)
{
    struct tm tm = {0};

    localtime_r(&at, &tm);
    int day = (tm.tm_wday + 6) % 7 * DAY_MINUTES;
    int minute = tm.tm_hour * 60 + tm.tm_min;
    int end = DAY_MINUTES;
    bool work = false;

    if (!is_holiday(&calendar->holidays, date_of(&tm))) {
        work = week_has(&calendar->week, day + minute);
        for (end = minute + 1; end < DAY_MINUTES; end++)
            if (week_has(&calendar->week, day + end) != work)
                break;
    }
    *next = stop_at_clock_change(at, tm.tm_gmtoff, at + (time_t)(end - minute) * 60 - tm.tm_sec);
    return work;
}

static time_t find_start(const struct calendar *calendar, time_t at)
{
    time_t next = 0, start = at;

    if (!step(calendar, at, &next)) {
        while (!step(calendar, start, &next))
            start = next;
        return start;
    }
    start = at - 7 * DAY_SECONDS;
    for (time_t t = start; t < at; t = next)
        if (!step(calendar, t, &next))
            start = next;
    return start;
}

bool calendar_next(const struct calendar *calendar, time_t at, struct span *span)
{
    if (is_all(&calendar->week, 0))
        return false;

    bool always = is_all(&calendar->week, UINT8_MAX);
    time_t next = 0;

    span->from = find_start(calendar, at);
    span->until = span->from > at ? span->from : at;
    while (step(calendar, span->until, &next)) {
        if (always && !has_holiday_ahead(&calendar->holidays, span->until)) {
            span->until = TIME_NEVER;
            break;
        }
        span->until = next;
    }
    return true;
}

void calendar_follow(const struct calendar *calendar, time_t at, struct span *span)
{
    if (at >= span->until && !calendar_next(calendar, at, span))
        *span = (struct span){TIME_NEVER, TIME_NEVER};
}
