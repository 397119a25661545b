#include "agent/presence/peer.h"

#include <stdarg.h>

#include "common/log.h"

#define BUS_DAEMON "org.freedesktop.DBus"

/* Anyone can address a signal to us, and sd-bus does not check the sender that a rule names. */
static bool comes_from(sd_bus_message *signal, const char *name)
{
    const char *sender = sd_bus_message_get_sender(signal);

    return sender && name && streq(sender, name);
}

static void take_owner(struct peer *peer, const char *owner)
{
    text_replace(&peer->owner, *owner ? owner : NULL);
    peer->probe_slot = sd_bus_slot_unref(peer->probe_slot);
    peer->moved(peer->userdata);
}

static int on_owner_changed(sd_bus_message *signal, void *userdata, sd_bus_error *error)
{
    const char *owner = NULL;

    if (comes_from(signal, BUS_DAEMON) &&
        sd_bus_message_read(signal, "sss", NULL, NULL, &owner) > 0)
        take_owner(userdata, owner);
    return 0;
}

static int on_probed(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    const char *owner = "";

    if (!sd_bus_message_is_method_error(reply, NULL))
        (void)sd_bus_message_read(reply, "s", &owner);
    take_owner(userdata, owner);
    return 0;
}

static int on_signal(sd_bus_message *signal, void *userdata, sd_bus_error *error)
{
    struct peer *peer = userdata;

    if (comes_from(signal, peer->owner))
        peer->signalled(signal, peer->userdata);
    return 0;
}

int peer_start(struct peer *peer)
{
    AUTO_FREE char *owner_rule = text_format(
        "type='signal',sender='" BUS_DAEMON "',member='NameOwnerChanged',arg0='%s'", peer->name);
    int r = sd_bus_add_match_async(peer->bus, &peer->owner_slot, owner_rule, on_owner_changed, NULL,
                                   peer);

    if (r >= 0 && peer->signalled) {
        AUTO_FREE char *rule = text_format("type='signal',sender='%s',%s", peer->name, peer->match);
        r = sd_bus_add_match_async(peer->bus, &peer->signal_slot, rule, on_signal, NULL, peer);
    }
    if (r < 0)
        return r;
    return sd_bus_call_method_async(peer->bus, &peer->probe_slot, BUS_DAEMON,
                                    "/org/freedesktop/DBus", BUS_DAEMON, "GetNameOwner", on_probed,
                                    peer, "s", peer->name);
}

void peer_stop(struct peer *peer)
{
    peer->owner_slot = sd_bus_slot_unref(peer->owner_slot);
    peer->probe_slot = sd_bus_slot_unref(peer->probe_slot);
    peer->signal_slot = sd_bus_slot_unref(peer->signal_slot);
    text_replace(&peer->owner, NULL);
}

void peer_call(const struct peer *peer, sd_bus_slot **slot, struct request call, const char *types,
               ...)
{
    va_list args;

    *slot = sd_bus_slot_unref(*slot);
    va_start(args, types);
    int r = sd_bus_call_method_asyncv(peer->bus, call.answered ? slot : NULL, peer->name, call.path,
                                      call.interface, call.member, call.answered, call.userdata,
                                      types, args);
    va_end(args);
    if (r < 0)
        log_warning("Cannot call %s of %s: %s", call.member, peer->name, strerror(-r));
}

void peer_get_all(const struct peer *peer, sd_bus_slot **slot, struct request call)
{
    const char *interface = call.interface;

    call.interface = PROPERTIES_INTERFACE;
    call.member = "GetAll";
    peer_call(peer, slot, call, "s", interface);
}

static int read_property(sd_bus_message *reply, const struct property *wanted)
{
    const char *name = NULL;
    int r = sd_bus_message_read(reply, "s", &name);

    if (r < 0)
        return r;
    while (wanted->name && !streq(wanted->name, name))
        wanted++;
    if (!wanted->name)
        return sd_bus_message_skip(reply, "v");
    return sd_bus_message_read(reply, "v", wanted->type, wanted->first, wanted->second);
}

int properties_read(sd_bus_message *reply, const struct property *wanted)
{
    if (sd_bus_message_is_method_error(reply, NULL))
        return -sd_bus_message_get_errno(reply);

    int r = sd_bus_message_enter_container(reply, 'a', "{sv}");
    while (r > 0 && (r = sd_bus_message_enter_container(reply, 'e', "sv")) > 0) {
        r = read_property(reply, wanted);
        if (r >= 0)
            r = sd_bus_message_exit_container(reply);
    }
    return r;
}

bool reply_is_true(sd_bus_message *reply)
{
    int value = false;

    return !sd_bus_message_is_method_error(reply, NULL) &&
           sd_bus_message_read(reply, "b", &value) > 0 && value;
}
