/* Watches an X display through two alarms on the server's IDLETIME counter. */
#include <X11/Xlib.h>
#include <X11/extensions/XRes.h>
#include <X11/extensions/scrnsaver.h>
#include <X11/extensions/sync.h>
#include <errno.h>

#include "agent/idle/desktop.h"
#include "common/util.h"

/* While the screen is held, so that the end of a hold is not missed for long. */
#define LONGEST_LOOK_GAP (2 * MINUTE)

struct x11 {
    struct link *link;
    struct desktop *desktop;
    Display *display;
    sd_event_source *io;
    int sync_events, saver_events;
    XSyncCounter counter;
    XSyncAlarm quiet_alarm, input_alarm;

    sd_event_source *hold_look;
    usec_t look_gap;
};

/* The server counts a suspension of the screen saver among its client's resources, and shows it
 * nowhere else. */
static bool is_saver_suspended(Display *display)
{
    Atom suspension = XInternAtom(display, "SaverSuspend", False);
    XResClient *clients = NULL;
    int client_count = 0;
    bool found = false;

    if (!XResQueryExtension(display, &(int){0}, &(int){0}) ||
        !XResQueryClients(display, &client_count, &clients))
        return false;
    for (int i = 0; i < client_count && !found; i++) {
        XResType *types = NULL;
        int type_count = 0;

        XResQueryClientResources(display, clients[i].resource_base, &type_count, &types);
        for (int j = 0; j < type_count; j++)
            found |= types[j].resource_type == suspension;
        XFree(types);
    }
    XFree(clients);
    return found;
}

/* No event tells when a suspension begins, but a call or a film begins soon after some input. So
 * we look when input stops, and then at gaps that grow. */
static void fall_quiet(struct x11 *x, usec_t idle)
{
    link_quiet(x->link, idle);
    x->look_gap = idle;
    sd_event_source_set_time(x->hold_look, 0);
    sd_event_source_set_enabled(x->hold_look, SD_EVENT_ONESHOT);
}

static void handle(struct x11 *x, const XEvent *event)
{
    if (event->type == x->sync_events + XSyncAlarmNotify) {
        const XSyncAlarmNotifyEvent *alarm = (const XSyncAlarmNotifyEvent *)event;

        if (alarm->alarm == x->input_alarm) {
            link_input(x->link);
            sd_event_source_set_enabled(x->hold_look, SD_EVENT_OFF);
            link_screen(x->link, HOLD_DISPLAY, false);
        } else if (alarm->alarm == x->quiet_alarm) {
            fall_quiet(x, XSyncValueLow32(alarm->counter_value) * MSEC);
        }
    } else if (event->type == x->saver_events + ScreenSaverNotify) {
        link_screen(x->link, DARK_DISPLAY,
                    ((const XScreenSaverNotifyEvent *)event)->state != ScreenSaverOff);
    }
}

/* Must follow every round trip too, since that moves events from the socket to Xlib's queue. */
static void drain(struct x11 *x)
{
    while (XPending(x->display) > 0) {
        XEvent event;

        XNextEvent(x->display, &event);
        handle(x, &event);
    }
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    drain(userdata);
    return 0;
}

static int on_hold_look(sd_event_source *timer, uint64_t due, void *userdata)
{
    struct x11 *x = userdata;

    link_screen(x->link, HOLD_DISPLAY, is_saver_suspended(x->display));
    desktop_ask_again(x->desktop);
    if (link_is_held(x->link) && x->look_gap > LONGEST_LOOK_GAP)
        x->look_gap = LONGEST_LOOK_GAP;
    sd_event_source_set_time_relative(timer, x->look_gap);
    sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
    x->look_gap *= 2;
    drain(x);
    return 0;
}

/* A client can leave between our listing it and asking about it. */
static int on_refusal(Display *display, XErrorEvent *error)
{
    return 0;
}

static int on_display_lost(Display *display)
{
    _exit(EXIT_SUCCESS);
}

static void set_alarm(struct x11 *x, XSyncAlarm *alarm, XSyncTestType test, int msec)
{
    XSyncAlarmAttributes attributes = {
        .trigger = {.counter = x->counter, .value_type = XSyncAbsolute, .test_type = test}};

    XSyncIntToValue(&attributes.trigger.wait_value, msec);
    if (*alarm)
        XSyncDestroyAlarm(x->display, *alarm);
    *alarm = XSyncCreateAlarm(x->display,
                              XSyncCACounter | XSyncCAValueType | XSyncCATestType | XSyncCAValue |
                                  XSyncCADelta,
                              &attributes);
}

static void watch(void *state, usec_t quiet_after)
{
    struct x11 *x = state;
    int msec = (int)(quiet_after / MSEC);
    XScreenSaverInfo info = {0};

    /* With both at the same value, the server loses input that comes right at the threshold. */
    set_alarm(x, &x->quiet_alarm, XSyncPositiveTransition, msec);
    set_alarm(x, &x->input_alarm, XSyncNegativeTransition, msec - 1);

    /* An alarm is silent about a threshold that was crossed before it was made. */
    XScreenSaverQueryInfo(x->display, DefaultRootWindow(x->display), &info);
    link_screen(x->link, DARK_DISPLAY, info.state == ScreenSaverOn);
    if (info.idle < (unsigned long)msec)
        link_input(x->link);
    else
        fall_quiet(x, info.idle * MSEC);
    drain(x);
}

static XSyncCounter find_idle_counter(Display *display)
{
    int count = 0;
    XSyncSystemCounter *counters = XSyncListSystemCounters(display, &count);
    XSyncCounter found = None;

    for (int i = 0; i < count; i++)
        if (streq(counters[i].name, "IDLETIME"))
            found = counters[i].counter;
    if (counters)
        XSyncFreeSystemCounterList(counters);
    return found;
}

/* A selection marks the display as watched, and goes when we do. */
static bool claim(Display *display)
{
    Atom selection = XInternAtom(display, "_SLURM_YIELD_IDLE", False);
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);

    XGrabServer(display);
    bool vacant = XGetSelectionOwner(display, selection) == None;
    if (vacant)
        XSetSelectionOwner(display, selection, window, CurrentTime);
    XUngrabServer(display);
    return vacant;
}

static int open_display(void **state, const struct login *login)
{
    struct x11 *x = *state = NEW(struct x11);
    int unused = 0;

    x->link = login->link;
    x->desktop = login->desktop;
    x->display = XOpenDisplay(NULL);
    if (!x->display || XQueryExtension(x->display, "XWAYLAND", &unused, &unused, &unused) ||
        !XSyncQueryExtension(x->display, &x->sync_events, &unused) ||
        !XSyncInitialize(x->display, &unused, &unused) ||
        !XScreenSaverQueryExtension(x->display, &x->saver_events, &unused))
        return -EOPNOTSUPP;
    XSetErrorHandler(on_refusal);
    XSetIOErrorHandler(on_display_lost);
    x->counter = find_idle_counter(x->display);
    if (x->counter == None)
        return -EOPNOTSUPP;
    if (!claim(x->display))
        return -EALREADY;
    XScreenSaverSelectInput(x->display, DefaultRootWindow(x->display), ScreenSaverNotifyMask);
    drain(x);

    int r = sd_event_add_io(login->event, &x->io, ConnectionNumber(x->display), EPOLLIN,
                            on_readable, x);
    if (r >= 0)
        r = sd_event_add_time(login->event, &x->hold_look, CLOCK_MONOTONIC, USEC_NEVER, MSEC,
                              on_hold_look, x);
    return r < 0 ? r : sd_event_source_set_priority(x->io, SD_EVENT_PRIORITY_IMPORTANT);
}

static void close_display(void *state)
{
    struct x11 *x = state;

    sd_event_source_unref(x->io);
    sd_event_source_unref(x->hold_look);
    if (x->display)
        XCloseDisplay(x->display);
    free(x);
}

const struct watcher x11_watcher = {open_display, watch, close_display};
