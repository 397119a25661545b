/* Spans and monotonic moments are usec_t; moments on the wall clock are time_t. */
#pragma once

#include <stdint.h>
#include <time.h>

typedef uint64_t usec_t;

#define MSEC ((usec_t)1000)
#define SEC (1000 * MSEC)
#define MINUTE (60 * SEC)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define USEC_NEVER UINT64_MAX
#define TIME_NEVER ((time_t)INT64_MAX)

/* Whatever must be sampled is sampled at multiples of this, so that it all shares one wake-up. */
#define TICK (3 * SEC)

struct now {
    time_t wall;
    usec_t mono; /* stands still while the machine sleeps, and ignores steps of the clock */
};

static inline usec_t clock_usec(clockid_t clock)
{
    struct timespec t = {0};

    clock_gettime(clock, &t);
    return (usec_t)t.tv_sec * SEC + (usec_t)t.tv_nsec / 1000;
}

static inline struct now clock_now(void)
{
    return (struct now){(time_t)(clock_usec(CLOCK_REALTIME) / SEC), clock_usec(CLOCK_MONOTONIC)};
}

static inline usec_t next_tick(usec_t mono)
{
    return (mono / TICK + 1) * TICK;
}
