/* The reservations that Slurm should hold, so that it starts only jobs that end in time. Pure. */
#pragma once

#include "common/policy/decide.h"

/* A job with no time limit never starts ahead of a reservation, so Slurm learns of one only this
 * long before, or the partition's MaxTime before if that is longer and finite. */
#define BOOKING_HORIZON ((time_t)24 * 3600)
#define MAX_BOOKINGS (MAX_RESERVATIONS + 65)

struct booking {
    time_t from, until;
    uid_t user;     /* whose jobs may use it; root for nobody's */
    unsigned cores; /* 0: the whole node */
};

struct bookings {
    struct booking list[MAX_BOOKINGS];
    size_t count;
    time_t next; /* when the list changes by itself; TIME_NEVER if nothing is booked or to come */
};

void plan_bookings(struct bookings *bookings, const struct choices *choices,
                   const struct settings *settings, time_t max_time, time_t now);
bool bookings_equal(const struct bookings *a, const struct bookings *b);
