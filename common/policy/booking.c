#include "common/policy/booking.h"

#include <sys/param.h>

#define CORES_TERM ((time_t)100 * 24 * 3600)

/* False if the booking is beyond the horizon, or there is no room. */
static bool add(struct bookings *bookings, struct booking booking, time_t horizon, time_t now)
{
    if (booking.from >= booking.until || booking.until <= now)
        return true;
    if (booking.from - horizon > now) {
        bookings->next = MIN(bookings->next, booking.from - horizon);
        return false;
    }
    if (bookings->count == MAX_BOOKINGS)
        return false;
    bookings->list[bookings->count++] = booking;
    bookings->next = MIN(bookings->next, booking.until);
    return true;
}

/* It is renewed each term, and always outlasts the year that Slurm allows a job with no limit. */
static void keep_cores(struct bookings *bookings, unsigned cores, time_t now)
{
    time_t from = now - now % CORES_TERM;

    add(bookings, (struct booking){from, from + 5 * CORES_TERM, .cores = cores}, 0, now);
    bookings->next = from + CORES_TERM;
}

void plan_bookings(struct bookings *bookings, const struct choices *choices,
                   const struct settings *settings, time_t max_time, time_t now)
{
    const struct choice *choice = &choices->choice;
    bool admits = choice->made && choice->action <= ACTION_SHARE;
    time_t lifted_until = admits ? choice_end(choice) : 0;
    time_t horizon = MAX(BOOKING_HORIZON, max_time);

    bookings->count = 0;
    bookings->next = TIME_NEVER;
    if (settings->keep.cores > 0)
        keep_cores(bookings, settings->keep.cores, now);
    for (size_t i = 0; i < choices->count; i++) {
        const struct reservation *reservation = &choices->reservations[i];
        struct booking booking = {reservation->from, reservation->until,
                                  reservation->mine ? reservation->by : 0};

        if (choice_overrides(choice, reservation))
            booking.from = MAX(booking.from, lifted_until);
        add(bookings, booking, horizon, now);
    }

    if (!settings->hours.fit || settings->hours.action < ACTION_DRAIN)
        return;
    struct span work = {.until = MAX(now, lifted_until)};
    while (work.until != TIME_NEVER &&
           calendar_next(&settings->hours.calendar, work.until, &work) && work.until != TIME_NEVER)
        if (!add(bookings, (struct booking){MAX(work.from, lifted_until), work.until}, horizon,
                 now))
            break;
}

bool bookings_equal(const struct bookings *a, const struct bookings *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (a->list[i].from != b->list[i].from || a->list[i].until != b->list[i].until ||
            a->list[i].user != b->list[i].user || a->list[i].cores != b->list[i].cores)
            return false;
    return a->count == b->count;
}
