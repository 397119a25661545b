#include "agent/bus/server.h"

#include <errno.h>

#include "agent/bus/gate.h"
#include "agent/bus/properties.h"
#include "agent/presence/presence.h"
#include "agent/state/config.h"
#include "common/bus-names.h"
#include "common/util.h"
#include "config.h"

struct server {
    struct agent *agent;
    sd_bus *bus;
    sd_bus_slot *slot;
    struct gate *gate;
    json_t *published;
    usec_t started;
    bool settings_changed, sources_changed;
};

static int get_property(sd_bus *bus, const char *path, const char *interface, const char *name,
                        sd_bus_message *reply, void *userdata, sd_bus_error *error);

static int call_method(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    struct server *server = userdata;

    return gate_call(server->gate, call, error);
}

/* sd-bus lets everyone through to the gate, which is what decides. */
#define METHOD(name, arguments, results)                                                           \
    SD_BUS_METHOD(name, arguments, results, call_method, SD_BUS_VTABLE_UNPRIVILEGED)
#define PROPERTY(name, type)                                                                       \
    SD_BUS_PROPERTY(name, type, get_property, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

static const sd_bus_vtable vtable[] = {
    SD_BUS_VTABLE_START(0),
    METHOD("Pause", "x", ""),
    METHOD("Drain", "x", ""),
    METHOD("Share", "x", ""),
    METHOD("Lend", "x", ""),
    METHOD("Auto", "", ""),
    METHOD("Reserve", "xxbb", "u"),
    METHOD("CancelReservation", "u", ""),
    METHOD("Eject", "au", "au"),
    METHOD("Set", "ss", ""),
    METHOD("Unset", "s", ""),
    METHOD("GetHistory", "x", "a(xxsssa(st))"),
    METHOD("Report", "btb", ""),
    METHOD("GetDoorbell", "", "h"),
    SD_BUS_SIGNAL("ChoiceEnded", "s", 0),
    SD_BUS_SIGNAL("JobEvicted", "ussb", 0),
    SD_BUS_PROPERTY("Version", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
    PROPERTY("Node", "s"),
    PROPERTY("State", "s"),
    PROPERTY("Reason", "s"),
    PROPERTY("Detail", "s"),
    PROPERTY("Until", "x"),
    PROPERTY("Choice", "(sxx)"),
    PROPERTY("Reservations", "a(uxxbb)"),
    PROPERTY("IdleSince", "x"),
    PROPERTY("QuietAfter", "t"),
    PROPERTY("Jobs", "aa{sv}"),
    PROPERTY("Settings", "a(sssb)"),
    PROPERTY("Sources", "a(sbs)"),
    PROPERTY("Problems", "a(ss)"),
    SD_BUS_VTABLE_END,
};

static int get_property(sd_bus *bus, const char *path, const char *interface, const char *name,
                        sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct server *server = userdata;

    if (streq(name, "Version"))
        return sd_bus_message_append(reply, "s", VERSION);
    if (streq(name, "Settings"))
        return config_append(server->agent->config, reply);
    if (streq(name, "Sources"))
        return presence_append_sources(server->agent->presence, reply);
    for (size_t i = 0; i < LENGTH(vtable); i++)
        if (vtable[i].type == _SD_BUS_VTABLE_PROPERTY && streq(vtable[i].x.property.member, name))
            return properties_append(reply, vtable[i].x.property.signature,
                                     json_object_get(server->published, name));
    return -ENOENT;
}

/* Moments that come from the monotonic clock wander by a second with the rounding. */
static void keep_steady(json_t *fresh, const json_t *published, const char *name)
{
    json_t *old = json_object_get(published, name);
    json_int_t difference =
        json_integer_value(json_object_get(fresh, name)) - json_integer_value(old);

    if (old && llabs(difference) <= 1)
        json_object_set(fresh, name, old);
}

static json_t *collect(const struct server *server, struct now now)
{
    const struct agent *agent = server->agent;
    struct activity input = agent->facts.visit.input;
    usec_t idle = now.mono - (input.last && input.last <= now.mono ? input.last : server->started);
    usec_t since = clock_usec(CLOCK_REALTIME) - idle;
    json_t *fresh = properties_collect(agent, input.ongoing ? 0 : (time_t)(since / SEC));

    keep_steady(fresh, server->published, "IdleSince");
    if (agent->decision.reason < REASON_HOURS)
        keep_steady(fresh, server->published, "Until");
    return fresh;
}

void server_publish(struct server *server, struct now now)
{
    json_auto_t *old = server->published;
    const char *changed[LENGTH(vtable)] = {0};
    size_t count = 0;
    const char *name = NULL;
    json_t *value = NULL;

    server->published = collect(server, now);
    json_object_foreach (server->published, name, value)
        if (!json_equal(value, json_object_get(old, name)))
            changed[count++] = name;
    if (server->settings_changed)
        changed[count++] = "Settings";
    if (server->sources_changed)
        changed[count++] = "Sources";
    server->settings_changed = server->sources_changed = false;
    if (sd_bus_is_ready(server->bus) > 0)
        sd_bus_emit_properties_changed_strv(server->bus, AGENT_PATH, AGENT_INTERFACE,
                                            (char **)changed);
}

void server_settings_changed(struct server *server)
{
    server->settings_changed = true;
}

void server_sources_changed(struct server *server)
{
    server->sources_changed = true;
}

void server_owners_answered(struct server *server)
{
    gate_review(server->gate);
}

void server_choice_ended(struct server *server, const char *choice)
{
    sd_bus_emit_signal(server->bus, AGENT_PATH, AGENT_INTERFACE, "ChoiceEnded", "s", choice);
}

void server_job_evicted(struct server *server, const struct job *job, enum cause cause,
                        bool requeued)
{
    sd_bus_emit_signal(server->bus, AGENT_PATH, AGENT_INTERFACE, "JobEvicted", "ussb", job->id,
                       job->view.name, cause_name(cause), requeued);
}

int server_new(struct server **ret, struct agent *agent, sd_bus *bus)
{
    struct server *server = *ret = NEW(struct server);
    struct now now = clock_now();

    *server = (struct server){agent, sd_bus_ref(bus), .gate = gate_new(agent), .started = now.mono};
    server->published = collect(server, now);
    return sd_bus_add_object_vtable(bus, &server->slot, AGENT_PATH, AGENT_INTERFACE, vtable,
                                    server);
}

void server_free(struct server *server)
{
    if (!server)
        return;
    gate_free(server->gate);
    sd_bus_slot_unref(server->slot);
    sd_bus_unref(server->bus);
    json_decref(server->published);
    free(server);
}
