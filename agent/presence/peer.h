/* Follows another program on a bus, without ever waiting for it. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-bus.h>

#define PROPERTIES_INTERFACE "org.freedesktop.DBus.Properties"

struct peer {
    sd_bus *bus;
    const char *name;
    /* Called once it is known whether the name is taken, and whenever it changes hands. It may
     * stop and free the peer. */
    void (*moved)(void *userdata);
    /* Optional: called for the peer's signals that fit `match`, the rest of a match rule. */
    void (*signalled)(sd_bus_message *signal, void *userdata);
    const char *match;
    void *userdata;

    char *owner; /* its unique name, or NULL while it is not on the bus */
    sd_bus_slot *owner_slot, *probe_slot, *signal_slot;
};

int peer_start(struct peer *peer);
void peer_stop(struct peer *peer);

struct request {
    const char *path, *interface, *member;
    sd_bus_message_handler_t answered; /* must return 0 */
    void *userdata;
};

/* Calls a method, in place of any call that still waits in *slot. */
void peer_call(const struct peer *peer, sd_bus_slot **slot, struct request call, const char *types,
               ...);
/* Asks for all properties of call.interface. */
void peer_get_all(const struct peer *peer, sd_bus_slot **slot, struct request call);

struct property {
    const char *name;
    const char *type;
    void *first, *second; /* as for sd_bus_message_read(); `second` is for pairs */
};

/* Reads those that a reply to GetAll holds; the list ends with an empty entry. Strings live as
 * long as the reply. */
int properties_read(sd_bus_message *reply, const struct property *wanted);
bool reply_is_true(sd_bus_message *reply);
