#include "agent/idle/link.h"

#include <fcntl.h>

#include "agent/presence/peer.h"
#include "common/bus-names.h"
#include "common/log.h"

#define SYSTEM_BUS_ADDRESS "unix:path=/run/dbus/system_bus_socket"
#define FIRST_RETRY (100 * MSEC)
#define LAST_RETRY (5 * MINUTE)
#define DARK (DARK_DISPLAY | DARK_DESKTOP)

struct link {
    sd_event *event;
    void (*watch)(usec_t quiet_after, void *userdata);
    void *userdata;

    struct peer agent;
    sd_bus_slot *lost_slot, *ask_slot, *report_slot, *doorbell_slot;
    int doorbell;
    sd_event_source *retry;
    usec_t retry_after;
    usec_t quiet_after;
    bool admitted, complained;

    bool known, active;
    usec_t quiet_since;
    unsigned screen;
};

bool link_is_held(const struct link *link)
{
    return link->screen && !(link->screen & DARK);
}

static void retry_later(struct link *link)
{
    sd_event_source_set_time_relative(link->retry, link->retry_after);
    sd_event_source_set_enabled(link->retry, SD_EVENT_ONESHOT);
    if (link->retry_after < LAST_RETRY)
        link->retry_after *= 2;
}

/* A refusal can pass: an agent that has just started may not know of this login yet. */
static bool was_refused(struct link *link, sd_bus_message *reply)
{
    const sd_bus_error *error = sd_bus_message_get_error(reply);

    if (!error)
        return false;
    if (!link->complained)
        log_warning("The agent takes no report: %s", error->message ? error->message : error->name);
    link->complained = true;
    retry_later(link);
    return true;
}

static int on_doorbell(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct link *link = userdata;
    int fd = -1;

    closep(&link->doorbell);
    if (!sd_bus_message_is_method_error(reply, NULL) && sd_bus_message_read(reply, "h", &fd) > 0)
        link->doorbell = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    return 0;
}

static int on_reported(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct link *link = userdata;

    link->admitted = !was_refused(link, reply);
    if (link->admitted)
        peer_call(&link->agent, &link->doorbell_slot,
                  (struct request){AGENT_PATH, AGENT_INTERFACE, "GetDoorbell", on_doorbell, link},
                  "");
    return 0;
}

static void report(struct link *link)
{
    if (!link->known || !link->agent.owner)
        return;

    /* Once admitted we ask for no answer, which would cost three programs a wake-up. */
    struct request call = {AGENT_PATH, AGENT_INTERFACE, "Report",
                           link->admitted ? NULL : on_reported, link};
    usec_t idle = link->active ? 0 : clock_usec(CLOCK_MONOTONIC) - link->quiet_since;
    peer_call(&link->agent, &link->report_slot, call, "btb", link->active, idle,
              link_is_held(link));
}

static void take_quiet_after(struct link *link, usec_t quiet_after)
{
    if (quiet_after == link->quiet_after)
        return;
    link->quiet_after = quiet_after;
    link->watch(quiet_after, link->userdata);
}

static int on_asked(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct link *link = userdata;
    usec_t quiet_after = 0;

    if (was_refused(link, reply) || sd_bus_message_read(reply, "v", "t", &quiet_after) < 0)
        return 0;
    report(link);
    take_quiet_after(link, quiet_after);
    return 0;
}

static void ask(struct link *link)
{
    struct request call = {AGENT_PATH, PROPERTIES_INTERFACE, "Get", on_asked, link};

    peer_call(&link->agent, &link->ask_slot, call, "ss", AGENT_INTERFACE, "QuietAfter");
}

static void on_agent_moved(void *userdata)
{
    struct link *link = userdata;

    link->admitted = link->complained = false;
    closep(&link->doorbell);
    link->retry_after = FIRST_RETRY;
    if (link->agent.owner)
        ask(link);
}

static void on_properties_changed(sd_bus_message *signal, void *userdata)
{
    struct link *link = userdata;
    usec_t quiet_after = link->quiet_after;

    if (sd_bus_message_skip(signal, "s") >= 0 &&
        properties_read(signal, (struct property[]){{"QuietAfter", "t", &quiet_after}, {0}}) >= 0)
        take_quiet_after(link, quiet_after);
}

static void disconnect(struct link *link)
{
    peer_stop(&link->agent);
    link->lost_slot = sd_bus_slot_unref(link->lost_slot);
    link->ask_slot = sd_bus_slot_unref(link->ask_slot);
    link->report_slot = sd_bus_slot_unref(link->report_slot);
    link->doorbell_slot = sd_bus_slot_unref(link->doorbell_slot);
    closep(&link->doorbell);
    link->agent.bus = sd_bus_close_unref(link->agent.bus);
}

static int on_bus_lost(sd_bus_message *signal, void *userdata, sd_bus_error *error)
{
    struct link *link = userdata;

    peer_stop(&link->agent);
    retry_later(link);
    return 0;
}

/* Not sd_bus_open_system(), which cannot wait for the socket to appear. */
static int connect_bus(struct link *link)
{
    const char *address = getenv("DBUS_SYSTEM_BUS_ADDRESS");
    int r = sd_bus_new(&link->agent.bus);
    sd_bus *bus = link->agent.bus;

    if (r < 0 || (r = sd_bus_set_address(bus, address ? address : SYSTEM_BUS_ADDRESS)) < 0 ||
        (r = sd_bus_set_bus_client(bus, true)) < 0 || (r = sd_bus_set_watch_bind(bus, true)) < 0 ||
        (r = sd_bus_start(bus)) < 0 ||
        (r = sd_bus_attach_event(bus, link->event, SD_EVENT_PRIORITY_NORMAL)) < 0)
        return r;
    r = sd_bus_match_signal_async(bus, &link->lost_slot, "org.freedesktop.DBus.Local", NULL,
                                  "org.freedesktop.DBus.Local", "Disconnected", on_bus_lost, NULL,
                                  link);
    return r < 0 ? r : peer_start(&link->agent);
}

static int on_retry(sd_event_source *source, uint64_t now, void *userdata)
{
    struct link *link = userdata;

    if (link->agent.bus && sd_bus_is_open(link->agent.bus) > 0) {
        if (link->agent.owner)
            ask(link);
        return 0;
    }
    disconnect(link);
    int r = connect_bus(link);
    if (r < 0) {
        log_warning("Cannot reach the system bus: %s", strerror(-r));
        disconnect(link);
        retry_later(link);
    }
    return 0;
}

int link_new(struct link **ret, sd_event *event, void (*watch)(usec_t quiet_after, void *userdata),
             void *userdata)
{
    struct link *link = NEW(struct link);

    *ret = link;
    *link = (struct link){
        .event = event,
        .watch = watch,
        .userdata = userdata,
        .doorbell = -1,
        .retry_after = FIRST_RETRY,
        .agent = {.name = AGENT_BUS_NAME,
                  .moved = on_agent_moved,
                  .signalled = on_properties_changed,
                  .match = "path='" AGENT_PATH "',member='PropertiesChanged'",
                  .userdata = link},
    };
    return sd_event_add_time(event, &link->retry, CLOCK_MONOTONIC, 0, MSEC, on_retry, link);
}

void link_free(struct link *link)
{
    if (!link)
        return;
    disconnect(link);
    sd_event_source_unref(link->retry);
    free(link);
}

void link_input(struct link *link)
{
    if (link->active)
        return;
    if (link->doorbell >= 0 && write(link->doorbell, "", 1) < 0)
        closep(&link->doorbell);
    link->known = link->active = true;
    report(link);
}

void link_quiet(struct link *link, usec_t idle)
{
    link->known = true;
    link->active = false;
    /* Where this wraps, report()'s subtraction wraps back. */
    link->quiet_since = clock_usec(CLOCK_MONOTONIC) - idle;
    report(link);
}

void link_screen(struct link *link, enum screen_sign sign, bool on)
{
    bool was_held = link_is_held(link);

    link->screen = on ? link->screen | sign : link->screen & ~(unsigned)sign;
    if (link_is_held(link) != was_held)
        report(link);
}
