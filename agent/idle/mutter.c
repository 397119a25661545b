/* Watches GNOME on Wayland, which has no idle protocol, through Mutter's IdleMonitor. */
#include <errno.h>

#include "agent/idle/watcher.h"
#include "agent/presence/peer.h"
#include "common/util.h"

#define MONITOR "org.gnome.Mutter.IdleMonitor"
#define MONITOR_PATH "/org/gnome/Mutter/IdleMonitor/Core"
/* An idle watch never fires while a program holds the screen on, so during input we also ask for
 * the idle time, once in so many times QuietAfter. */
#define ASK_EVERY 6

struct mutter {
    struct link *link;
    struct peer monitor;
    sd_bus_slot *idle_slot, *input_slot, *time_slot;
    sd_event_source *reminder;
    usec_t quiet_after;
    uint32_t idle_watch, input_watch; /* 0 for none */
};

static struct request method(struct mutter *mutter, const char *member,
                             sd_bus_message_handler_t then)
{
    return (struct request){MONITOR_PATH, MONITOR, member, then, mutter};
}

static int on_idle_watch(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    (void)sd_bus_message_read(reply, "u", &((struct mutter *)userdata)->idle_watch);
    return 0;
}

static void see_input(struct mutter *mutter)
{
    link_input(mutter->link);
    sd_event_source_set_time_relative(mutter->reminder, ASK_EVERY * mutter->quiet_after);
    sd_event_source_set_enabled(mutter->reminder, SD_EVENT_ONESHOT);
}

static int on_idle_time(sd_bus_message *reply, void *userdata, sd_bus_error *error);

static void ask_idle_time(struct mutter *mutter)
{
    peer_call(&mutter->monitor, &mutter->time_slot, method(mutter, "GetIdletime", on_idle_time),
              "");
}

static int on_input_watch(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct mutter *mutter = userdata;

    if (sd_bus_message_read(reply, "u", &mutter->input_watch) > 0)
        ask_idle_time(mutter);
    return 0;
}

/* Quiet is reported only with the watch for input in place, so that no input falls between. */
static int on_idle_time(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct mutter *mutter = userdata;
    uint64_t msec = 0;

    /* Mutter's timer may fire a rounding error early. */
    if (sd_bus_message_read(reply, "t", &msec) <= 0 || (msec + 1) * MSEC < mutter->quiet_after) {
        see_input(mutter);
    } else if (!mutter->input_watch) {
        peer_call(&mutter->monitor, &mutter->input_slot,
                  method(mutter, "AddUserActiveWatch", on_input_watch), "");
    } else {
        sd_event_source_set_enabled(mutter->reminder, SD_EVENT_OFF);
        link_quiet(mutter->link, msec * MSEC);
    }
    return 0;
}

static void on_watch_fired(sd_bus_message *signal, void *userdata)
{
    struct mutter *mutter = userdata;
    uint32_t id = 0;

    if (sd_bus_message_read(signal, "u", &id) <= 0)
        return;
    if (id == mutter->input_watch) {
        mutter->input_watch = 0;
        see_input(mutter);
    } else if (id == mutter->idle_watch) {
        ask_idle_time(mutter);
    }
}

static int on_reminder(sd_event_source *timer, uint64_t due, void *userdata)
{
    ask_idle_time(userdata);
    return 0;
}

static void watch(void *state, usec_t quiet_after)
{
    struct mutter *mutter = state;

    mutter->quiet_after = quiet_after;
    if (!mutter->monitor.owner)
        return;
    if (mutter->idle_watch)
        peer_call(&mutter->monitor, &mutter->idle_slot, method(mutter, "RemoveWatch", NULL), "u",
                  mutter->idle_watch);
    peer_call(&mutter->monitor, &mutter->idle_slot, method(mutter, "AddIdleWatch", on_idle_watch),
              "t", quiet_after / MSEC);
    ask_idle_time(mutter);
}

static void on_monitor_moved(void *userdata)
{
    struct mutter *mutter = userdata;

    mutter->idle_watch = mutter->input_watch = 0;
    if (mutter->quiet_after)
        watch(mutter, mutter->quiet_after);
}

static int open_monitor(void **state, const struct login *login)
{
    struct mutter *mutter = *state = NEW(struct mutter);

    if (!login->bus || sd_bus_get_name_creds(login->bus, MONITOR, 0, NULL) < 0)
        return -EOPNOTSUPP;
    mutter->link = login->link;
    mutter->monitor = (struct peer){.bus = login->bus,
                                    .name = MONITOR,
                                    .moved = on_monitor_moved,
                                    .signalled = on_watch_fired,
                                    .match = "interface='" MONITOR "',member='WatchFired'",
                                    .userdata = mutter};
    int r = sd_event_add_time(login->event, &mutter->reminder, CLOCK_MONOTONIC, USEC_NEVER, MSEC,
                              on_reminder, mutter);
    return r < 0 ? r : peer_start(&mutter->monitor);
}

static void close_monitor(void *state)
{
    struct mutter *mutter = state;

    peer_stop(&mutter->monitor);
    sd_bus_slot_unref(mutter->idle_slot);
    sd_bus_slot_unref(mutter->input_slot);
    sd_bus_slot_unref(mutter->time_slot);
    sd_event_source_unref(mutter->reminder);
    free(mutter);
}

const struct watcher mutter_watcher = {open_monitor, watch, close_monitor};
