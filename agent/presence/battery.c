/* Whether the machine runs on a battery of its own, from UPower. */
#include "agent/presence/peer.h"
#include "agent/presence/source.h"
#include "common/util.h"

#define UPOWER_NAME "org.freedesktop.UPower"
#define UPOWER_PATH "/org/freedesktop/UPower"
#define MAX_SUPPLIES 64

enum {
    KIND_BATTERY = 2,
    KIND_UPS = 3
};

struct battery {
    struct peer upower;
    sd_bus_slot *state_slot, *list_slot, *supply_slots[MAX_SUPPLIES];
    size_t unanswered;
    bool unplugged;
    struct supplies {
        bool laptop, ups;
    } known, coming;
};

static int on_state(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct presence *presence = userdata;
    int unplugged = false;

    (void)properties_read(reply, (struct property[]){{"OnBattery", "b", &unplugged}, {0}});
    presence->battery->unplugged = unplugged;
    presence->battery->known = presence->battery->coming;
    presence_update(presence);
    return 0;
}

static void ask_state(struct presence *presence)
{
    peer_get_all(&presence->battery->upower, &presence->battery->state_slot,
                 (struct request){UPOWER_PATH, UPOWER_NAME, NULL, on_state, presence});
}

static int on_supply(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct presence *presence = userdata;
    struct battery *battery = presence->battery;
    uint32_t kind = 0;
    int powers_machine = false;

    (void)properties_read(
        reply,
        (struct property[]){{"Type", "u", &kind}, {"PowerSupply", "b", &powers_machine}, {0}});
    battery->coming.laptop |= kind == KIND_BATTERY && powers_machine;
    battery->coming.ups |= kind == KIND_UPS;
    if (--battery->unanswered == 0)
        ask_state(presence);
    return 0;
}

static void forget_calls(struct battery *battery)
{
    battery->state_slot = sd_bus_slot_unref(battery->state_slot);
    battery->list_slot = sd_bus_slot_unref(battery->list_slot);
    for (size_t i = 0; i < MAX_SUPPLIES; i++)
        battery->supply_slots[i] = sd_bus_slot_unref(battery->supply_slots[i]);
    battery->unanswered = 0;
    battery->coming = (struct supplies){0};
}

static int on_listed(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct presence *presence = userdata;
    struct battery *battery = presence->battery;
    struct request call = {NULL, UPOWER_NAME ".Device", NULL, on_supply, presence};

    if (sd_bus_message_is_method_error(reply, NULL) ||
        sd_bus_message_enter_container(reply, 'a', "o") < 0)
        return 0;
    while (battery->unanswered < MAX_SUPPLIES && sd_bus_message_read(reply, "o", &call.path) > 0)
        peer_get_all(&battery->upower, &battery->supply_slots[battery->unanswered++], call);
    if (battery->unanswered == 0)
        ask_state(presence);
    return 0;
}

/* The supplies come first and the state last, so that the two always belong together. */
static void ask(struct presence *presence)
{
    struct request list = {UPOWER_PATH, UPOWER_NAME, "EnumerateDevices", on_listed, presence};

    forget_calls(presence->battery);
    peer_call(&presence->battery->upower, &presence->battery->list_slot, list, "");
}

static void on_signal(sd_bus_message *signal, void *userdata)
{
    ask(userdata);
}

static void on_upower_moved(void *userdata)
{
    struct presence *presence = userdata;

    if (presence->battery->upower.owner) {
        ask(presence);
        return;
    }
    presence->battery->unplugged = false;
    presence_update(presence);
}

bool battery_is_laptop(const struct presence *presence)
{
    return presence->battery->known.laptop;
}

static int start(struct presence *presence)
{
    presence->battery = NEW(struct battery);
    presence->battery->upower = (struct peer){.bus = presence->bus,
                                              .name = UPOWER_NAME,
                                              .moved = on_upower_moved,
                                              .signalled = on_signal,
                                              .match = "path='" UPOWER_PATH "'",
                                              .userdata = presence};
    int r = peer_start(&presence->battery->upower);

    /* UPower starts when it is first called, and at the login screen nobody else may do so. */
    if (r >= 0)
        ask(presence);
    return r;
}

static void stop(struct presence *presence)
{
    forget_calls(presence->battery);
    peer_stop(&presence->battery->upower);
    free(presence->battery);
}

static void fill(struct presence *presence, struct signs *signs)
{
    const struct battery *battery = presence->battery;

    /* UPower also says OnBattery of a UPS that discharges, as some do in a self-test. */
    signs->battery = battery->unplugged && (battery->known.laptop || !battery->known.ups);
}

static bool check(const struct presence *presence, const char **remark)
{
    if (!presence->battery->upower.owner) {
        *remark = "UPower is not on the bus, so the machine counts as on mains power";
        return false;
    }
    *remark = battery_is_laptop(presence) ? "Follows the battery" : "The machine has no battery";
    return true;
}

const struct source battery_source = {
    .name = "battery", .start = start, .stop = stop, .fill = fill, .check = check};
