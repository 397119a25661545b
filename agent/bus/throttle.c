#include "agent/bus/throttle.h"

#include "common/time/clock.h"
#include "common/util.h"

#define CALLS_A_SECOND 200
/* Answers that the bus has not taken, which happens when their receiver does not read them. */
#define MAX_UNSENT 256

struct throttle {
    /* By a hash of the connection's name, which counts up: two that collide are far apart in age.
     */
    struct tally {
        unsigned long connection;
        usec_t since;
        unsigned calls;
    } tallies[512];
};

static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    struct throttle *throttle = userdata;
    const char *sender = sd_bus_message_get_sender(message);
    const char *number = sender ? strrchr(sender, '.') : NULL;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    uint64_t unsent = 0;

    if (!number || !sd_bus_message_is_method_call(message, NULL, NULL))
        return 0;
    sd_bus_get_n_queued_write(sd_bus_message_get_bus(message), &unsent);
    if (unsent > MAX_UNSENT)
        return 1;

    unsigned long connection = strtoul(number + 1, NULL, 10);
    struct tally *tally = &throttle->tallies[connection % LENGTH(throttle->tallies)];
    if (tally->connection != connection || now >= tally->since + SEC)
        *tally = (struct tally){connection, now, 0};
    if (++tally->calls <= CALLS_A_SECOND)
        return 0;
    /* Whoever goes on regardless gets no more answers to pile up. */
    if (tally->calls <= 2 * CALLS_A_SECOND)
        sd_bus_reply_method_errorf(message, SD_BUS_ERROR_LIMITS_EXCEEDED,
                                   "More than %d calls in a second", CALLS_A_SECOND);
    return 1;
}

int throttle_attach(sd_bus *bus)
{
    CLEANUP(sd_bus_slot_unrefp) sd_bus_slot *slot = NULL;
    struct throttle *throttle = NEW(struct throttle);
    int r = sd_bus_add_filter(bus, &slot, on_message, throttle);

    if (r < 0) {
        free(throttle);
        return r;
    }
    sd_bus_slot_set_destroy_callback(slot, free);
    return sd_bus_slot_set_floating(slot, true);
}
