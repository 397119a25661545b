/* Local input under any display server, on the console and at the login screen.
 *
 * The devices are never read. They sit edge-triggered in an epoll set of their own, which tells
 * whether anything has come since it was last asked. Only the first input after a quiet spell
 * wakes the agent; from then on the set is asked at each tick. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/input.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "agent/presence/source.h"
#include "common/util.h"

#define INPUT_FOLDER "/dev/input"
/* Longer than a pause for thought, since each new start costs three wake-ups. */
#define QUIET_AFTER (15 * SEC)
/* Two early looks tell a nudge from a visit, which ticks are too far apart to do. */
#define LOOK_EVERY (900 * MSEC)
#define EARLY_LOOKS 2

#define WORD_BITS (sizeof(unsigned long) * CHAR_BIT)

struct device {
    LIST_ENTRY(device) link;
    int fd;
    dev_t number;
    bool typed_on; /* a keyboard or a pointer, so a seat with it is watched */
};

struct evdev {
    LIST_HEAD(, device) devices;
    int set;
    sd_event_source *first_input, *look, *hotplug, *folder_made;
    int looks_left;
    struct activity input;
};

static bool has_any(const unsigned long *bits, const unsigned *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bits[codes[i] / WORD_BITS] >> (codes[i] % WORD_BITS) & 1)
            return true;
    return false;
}

/* Power buttons, lids, jacks and accelerometers have none of these, and speak with nobody there. */
static bool take_if_real(struct device *device)
{
    static const unsigned desk[] = {KEY_A, KEY_KP0, BTN_LEFT, BTN_TOUCH, BTN_STYLUS};
    static const unsigned game[] = {BTN_JOYSTICK, BTN_GAMEPAD};
    unsigned long keys[KEY_CNT / WORD_BITS] = {0};

    if (ioctl(device->fd, EVIOCGBIT(EV_KEY, sizeof keys), keys) < 0)
        return false;
    device->typed_on = has_any(keys, desk, LENGTH(desk));
    if (!device->typed_on && !has_any(keys, game, LENGTH(game)))
        return false;

    /* Programs set a keyboard's lights, and a stick drifts by itself. */
    unsigned long types = 1UL << EV_KEY | (device->typed_on ? 1UL << EV_REL | 1UL << EV_ABS : 0);
    struct input_mask mask = {.codes_size = sizeof types, .codes_ptr = (uintptr_t)&types};
    return ioctl(device->fd, EVIOCSMASK, &mask) >= 0;
}

static void device_free(struct evdev *evdev, struct device *device)
{
    /* A child between fork() and exec() would keep it in the set. */
    (void)epoll_ctl(evdev->set, EPOLL_CTL_DEL, device->fd, NULL);
    LIST_REMOVE(device, link);
    close(device->fd);
    free(device);
}

static bool is_open(const struct evdev *evdev, dev_t number)
{
    const struct device *device = NULL;

    LIST_FOREACH (device, &evdev->devices, link)
        if (device->number == number)
            return true;
    return false;
}

static void add_device(struct evdev *evdev, const char *name)
{
    AUTO_FREE char *path = text_format(INPUT_FOLDER "/%s", name);
    struct stat status;

    if (!starts_with(name, "event") || stat(path, &status) < 0 || is_open(evdev, status.st_rdev))
        return;

    struct device *device = NEW(struct device);
    struct epoll_event watch = {.events = EPOLLIN | EPOLLET, .data.ptr = device};
    device->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    device->number = status.st_rdev;
    if (device->fd >= 0 && take_if_real(device) &&
        epoll_ctl(evdev->set, EPOLL_CTL_ADD, device->fd, &watch) >= 0) {
        LIST_INSERT_HEAD(&evdev->devices, device, link);
        return;
    }
    closep(&device->fd);
    free(device);
}

/* Takes note of what has come, and returns whether the signs may have changed. */
static bool look(struct presence *presence)
{
    struct evdev *evdev = presence->evdev;
    struct epoll_event events[64];
    int count = epoll_wait(evdev->set, events, LENGTH(events), 0);
    bool changed = false;

    for (int i = 0; i < count; i++) {
        if (events[i].events & EPOLLHUP) {
            device_free(evdev, events[i].data.ptr);
            changed = true;
            continue;
        }
        changed |= !evdev->input.ongoing;
        evdev->input = (struct activity){true, clock_usec(CLOCK_MONOTONIC)};
    }
    return changed;
}

static void look_and_tell(struct presence *presence)
{
    struct evdev *evdev = presence->evdev;
    bool was_ongoing = evdev->input.ongoing;

    if (look(presence))
        presence_update(presence);
    if (was_ongoing || !evdev->input.ongoing)
        return;
    sd_event_source_set_enabled(evdev->first_input, SD_EVENT_OFF);
    evdev->looks_left = EARLY_LOOKS;
    timer_set(evdev->look, evdev->input.last + LOOK_EVERY);
}

static int on_first_input(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    look_and_tell(userdata);
    return 0;
}

static int on_look(sd_event_source *timer, uint64_t due, void *userdata)
{
    struct presence *presence = userdata;

    look_and_tell(presence);
    if (--presence->evdev->looks_left > 0)
        timer_set(timer, due + LOOK_EVERY);
    return 0;
}

static bool wants_tick(const struct presence *presence)
{
    return presence->evdev->input.ongoing;
}

static void tick(struct presence *presence, usec_t now)
{
    struct evdev *evdev = presence->evdev;

    look_and_tell(presence);
    if (evdev->looks_left > 0 || now < evdev->input.last + within_idle_after(presence, QUIET_AFTER))
        return;
    evdev->input.ongoing = false;
    sd_event_source_set_enabled(evdev->first_input, SD_EVENT_ON);
    presence_update(presence);
}

static void add_devices(struct evdev *evdev)
{
    DIR *folder = opendir(INPUT_FOLDER);

    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        add_device(evdev, entry->d_name);
    closedir(folder);
}

static int on_hotplug(sd_event_source *source, const struct inotify_event *event, void *userdata)
{
    struct presence *presence = userdata;

    /* First let go of an unplugged device, whose number the new one may have. */
    look_and_tell(presence);
    if (event->len > 0)
        add_device(presence->evdev, event->name);
    else
        add_devices(presence->evdev);
    presence_update(presence);
    return 0;
}

static void watch_folder(struct presence *presence)
{
    struct evdev *evdev = presence->evdev;

    evdev->hotplug = sd_event_source_unref(evdev->hotplug);
    (void)sd_event_add_inotify(presence->event, &evdev->hotplug, INPUT_FOLDER, IN_CREATE,
                               on_hotplug, presence);
    add_devices(evdev);
}

/* The folder comes with the first device and goes with the last. */
static int on_folder_made(sd_event_source *source, const struct inotify_event *event,
                          void *userdata)
{
    if (event->len > 0 && !streq(event->name, "input"))
        return 0;
    look_and_tell(userdata);
    watch_folder(userdata);
    presence_update(userdata);
    return 0;
}

static void switch_off(struct evdev *evdev)
{
    for (struct device *next = LIST_FIRST(&evdev->devices); next;) {
        struct device *device = next;

        next = LIST_NEXT(device, link);
        device_free(evdev, device);
    }
    evdev->hotplug = sd_event_source_unref(evdev->hotplug);
    evdev->folder_made = sd_event_source_unref(evdev->folder_made);
}

static void configure(struct presence *presence)
{
    struct evdev *evdev = presence->evdev;

    if (presence->settings->input.action == ACTION_LEND) {
        switch_off(evdev);
    } else if (!evdev->folder_made) {
        (void)sd_event_add_inotify(presence->event, &evdev->folder_made, "/dev", IN_CREATE,
                                   on_folder_made, presence);
        watch_folder(presence);
    }
}

bool evdev_works(const struct presence *presence)
{
    const struct device *device = NULL;

    LIST_FOREACH (device, &presence->evdev->devices, link)
        if (device->typed_on)
            return true;
    return false;
}

static int start(struct presence *presence)
{
    struct evdev *evdev = presence->evdev = NEW(struct evdev);

    evdev->look = timer_new(presence->event, CLOCK_MONOTONIC, on_look, presence);
    evdev->set = epoll_create1(EPOLL_CLOEXEC);
    if (evdev->set < 0)
        return -errno;
    int r = sd_event_add_io(presence->event, &evdev->first_input, evdev->set, EPOLLIN,
                            on_first_input, presence);
    return r < 0 ? r
                 : sd_event_source_set_priority(evdev->first_input, SD_EVENT_PRIORITY_IMPORTANT);
}

static void stop(struct presence *presence)
{
    struct evdev *evdev = presence->evdev;

    switch_off(evdev);
    sd_event_source_unref(evdev->first_input);
    sd_event_source_unref(evdev->look);
    closep(&evdev->set);
    free(evdev);
}

static void fill(struct presence *presence, struct signs *signs)
{
    activity_merge(&signs->input, presence->evdev->input);
}

static bool check(const struct presence *presence, const char **remark)
{
    if (presence->settings->input.action == ACTION_LEND) {
        *remark = REMARK_OFF;
        return true;
    }
    *remark = evdev_works(presence) ? "Watches the keyboards and pointers"
                                    : "No keyboard or pointer can be opened in " INPUT_FOLDER;
    return evdev_works(presence);
}

const struct source evdev_source = {.name = "evdev",
                                    .start = start,
                                    .stop = stop,
                                    .configure = configure,
                                    .fill = fill,
                                    .wants_tick = wants_tick,
                                    .tick = tick,
                                    .check = check};
