#include "agent/guest/guest.h"

#include <fcntl.h>
#include <sys/param.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-login.h>

#include "common/log.h"
#include "common/timer.h"

#define SYSTEMD "org.freedesktop.systemd1"
#define MANAGER SYSTEMD, "/org/freedesktop/systemd1", SYSTEMD ".Manager"
#define PROPERTIES "org.freedesktop.DBus.Properties"

/* The gap between two jobs is no time to start. */
#define START_AFTER (5 * SEC)
/* To stop cleanly it must run once more, so that waits until the arrival is over. */
#define STOP_AFTER (3 * SEC)
#define RETRY_AFTER MINUTE
#define CALL_PATIENCE (10 * SEC)

enum unit_state {
    UNIT_UNKNOWN,
    UNIT_OFF,
    UNIT_ON,
    UNIT_STOPPING,
};

struct guest {
    sd_event *event;
    sd_event_source *timer;
    char *unit, *path;
    sd_bus *bus; /* NULL while there is no guest */
    sd_bus_slot *look;

    enum unit_state state;
    int freezer; /* its cgroup.freeze */
    bool frozen;

    bool allowed;
    bool stop_ordered; /* and not refused */
    usec_t since;
    usec_t next_start, next_stop;
};

/* Not through systemd's FreezeUnit: the owner would wait for it, and a frozen unit cannot be
 * stopped. A newer systemd hangs while it starts a command in a frozen cgroup, so the thaw comes
 * before each stop, and never waits for an answer. */
static void set_frozen(struct guest *guest, bool frozen)
{
    guest->frozen = frozen;
    if (guest->freezer >= 0 && pwrite(guest->freezer, frozen ? "1" : "0", 1, 0) < 0)
        closep(&guest->freezer);
}

static bool is_in_the_way(const struct guest *guest)
{
    return !guest->allowed && guest->state == UNIT_ON;
}

static bool should_freeze(const struct guest *guest)
{
    return is_in_the_way(guest) && !guest->stop_ordered;
}

static void schedule(struct guest *guest)
{
    usec_t at = USEC_NEVER;

    if (guest->allowed && guest->state == UNIT_OFF)
        at = MAX(guest->since + START_AFTER, guest->next_start);
    else if (is_in_the_way(guest))
        at = MAX(guest->since + (guest->freezer >= 0 ? STOP_AFTER : 0), guest->next_stop);
    timer_set(guest->timer, at);
}

static bool was_refused(sd_bus_message *reply)
{
    const sd_bus_error *error = sd_bus_message_get_error(reply);

    if (error)
        log_error("guest.unit: %s", error->message);
    /* An order that was not answered may still be carried out. */
    return error && !sd_bus_error_has_names(error, SD_BUS_ERROR_NO_REPLY, SD_BUS_ERROR_TIMEOUT);
}

static int on_ordered(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct guest *guest = userdata;

    if (was_refused(reply)) {
        guest->stop_ordered = false;
        set_frozen(guest, should_freeze(guest));
    }
    return 0;
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct guest *guest = userdata;
    usec_t retry = clock_usec(CLOCK_MONOTONIC) + RETRY_AFTER;

    log_info("%s the guest %s", guest->allowed ? "Starting" : "Stopping", guest->unit);
    guest->next_start = guest->allowed ? retry : 0;
    guest->next_stop = guest->allowed ? 0 : retry;
    guest->stop_ordered = !guest->allowed;
    set_frozen(guest, false);
    sd_bus_call_method_async(guest->bus, NULL, MANAGER, guest->allowed ? "StartUnit" : "StopUnit",
                             on_ordered, guest, "ss", guest->unit, "replace");
    schedule(guest);
    return 0;
}

static void open_freezer(struct guest *guest, const char *cgroup)
{
    AUTO_FREE char *path = text_format("/sys/fs/cgroup%s/cgroup.freeze", cgroup);

    closep(&guest->freezer);
    if (cgroup[0])
        guest->freezer = open(path, O_WRONLY | O_CLOEXEC);
}

static void ask(struct guest *guest, const char *interface, const char *property,
                sd_bus_message_handler_t answered)
{
    guest->look = sd_bus_slot_unref(guest->look);
    sd_bus_call_method_async(guest->bus, &guest->look, SYSTEMD, guest->path, PROPERTIES, "Get",
                             answered, guest, "ss", interface, property);
}

static const char *text_of(sd_bus_message *reply)
{
    const char *text = NULL;

    return !was_refused(reply) && sd_bus_message_read(reply, "v", "s", &text) > 0 ? text : NULL;
}

static int on_cgroup(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct guest *guest = userdata;
    const char *cgroup = text_of(reply);

    open_freezer(guest, cgroup ? cgroup : "");
    /* Always written, as an earlier agent may have left it either way. */
    set_frozen(guest, should_freeze(guest));
    schedule(guest);
    return 0;
}

static void forget_stop(struct guest *guest)
{
    guest->next_stop = 0;
    guest->stop_ordered = false;
}

static int on_state(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct guest *guest = userdata;
    const char *state = text_of(reply);

    if (!state)
        return 0;
    if (streq(state, "inactive") || streq(state, "failed"))
        guest->state = UNIT_OFF;
    else
        guest->state = streq(state, "deactivating") ? UNIT_STOPPING : UNIT_ON;
    if (guest->state != UNIT_ON)
        forget_stop(guest);
    if (guest->frozen && !should_freeze(guest))
        set_frozen(guest, false);
    if (!guest->frozen)
        timer_set(guest->timer, USEC_NEVER);
    ask(guest, SYSTEMD ".Service", "ControlGroup", on_cgroup);
    return 0;
}

static int on_changed(sd_bus_message *signal, void *userdata, sd_bus_error *error)
{
    ask(userdata, SYSTEMD ".Unit", "ActiveState", on_state);
    return 0;
}

/* A connection of its own, since --release has no other. */
static int watch(struct guest *guest)
{
    int r = sd_bus_path_encode("/org/freedesktop/systemd1/unit", guest->unit, &guest->path);

    r = r < 0 ? r : sd_bus_open_system(&guest->bus);
    r = r < 0 ? r : sd_bus_attach_event(guest->bus, guest->event, SD_EVENT_PRIORITY_NORMAL);
    r = r < 0 ? r
              : sd_bus_match_signal_async(guest->bus, NULL, SYSTEMD, guest->path, PROPERTIES,
                                          "PropertiesChanged", on_changed, NULL, guest);
    r = r < 0 ? r
              : sd_bus_call_method_async(guest->bus, NULL, MANAGER, "Subscribe", NULL, NULL, "");
    return r < 0 ? r : on_changed(NULL, guest, NULL);
}

static void forget(struct guest *guest)
{
    sd_bus_slot_unref(guest->look);
    sd_bus_close_unref(guest->bus);
    closep(&guest->freezer);
    free(guest->unit);
    free(guest->path);
    timer_set(guest->timer, USEC_NEVER);
    *guest = (struct guest){guest->event, guest->timer, .freezer = -1};
}

void guest_release(struct guest *guest)
{
    CLEANUP(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    AUTO_FREE char *cgroup = NULL;

    if (!guest->bus)
        return;
    set_frozen(guest, false);
    sd_bus_set_method_call_timeout(guest->bus, CALL_PATIENCE);
    if (sd_bus_get_property_string(guest->bus, SYSTEMD, guest->path, SYSTEMD ".Service",
                                   "ControlGroup", NULL, &cgroup) >= 0)
        open_freezer(guest, cgroup);
    set_frozen(guest, false);
    if (guest->freezer >= 0 || guest->state == UNIT_ON)
        sd_bus_call_method(guest->bus, MANAGER, "StopUnit", &error, NULL, "ss", guest->unit,
                           "replace");
    if (sd_bus_error_is_set(&error))
        log_error("Cannot stop the guest %s: %s", guest->unit, error.message);
    forget(guest);
}

void guest_configure(struct guest *guest, const char *unit)
{
    if (unit && guest->bus && streq(unit, guest->unit))
        return;
    guest_release(guest);
    if (!unit)
        return;
    text_replace(&guest->unit, unit);

    int r = watch(guest);
    if (r < 0) {
        log_failure(r, "guest.unit: Cannot reach systemd");
        forget(guest);
    }
}

void guest_allow(struct guest *guest, bool allowed, usec_t now)
{
    if (!guest->bus || (allowed == guest->allowed && guest->since))
        return;
    guest->allowed = allowed;
    guest->since = now;
    if (allowed)
        forget_stop(guest);
    if (guest->frozen != should_freeze(guest))
        set_frozen(guest, !guest->frozen);
    schedule(guest);
}

bool guest_has_process(const struct guest *guest, pid_t pid)
{
    AUTO_FREE char *unit = NULL;

    return guest->unit && sd_pid_get_unit(pid, &unit) >= 0 && streq(unit, guest->unit);
}

struct guest *guest_new(sd_event *event)
{
    struct guest *guest = NEW(struct guest);

    *guest =
        (struct guest){event, timer_new(event, CLOCK_MONOTONIC, on_timer, guest), .freezer = -1};
    return guest;
}

void guest_free(struct guest *guest)
{
    if (!guest)
        return;
    forget(guest);
    sd_event_source_unref(guest->timer);
    free(guest);
}
