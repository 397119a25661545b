/* Watches a Wayland display through ext-idle-notify or KDE's older idle protocol, and leaves it to
 * Mutter's monitor where there is neither. Both protocols stay silent while a visible window holds
 * the screen on, so there a call or a film counts as input. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <wayland-client.h>

#include "agent/idle/watcher.h"
#include "common/util.h"
#include "idle.h"
#ifdef HAVE_EXT_IDLE_NOTIFY
#include "ext-idle-notify-v1.h"
#endif

struct wayland {
    struct link *link;
    struct wl_display *display;
    struct wl_registry *registry;
    sd_event_source *io;
    int lock;
    usec_t quiet_after;

    struct wl_seat *seat;
    struct org_kde_kwin_idle *kde;
    struct org_kde_kwin_idle_timeout *kde_timeout;
    struct ext_idle_notifier_v1 *ext;
    struct ext_idle_notification_v1 *ext_timeout;
    void (*watch_protocol)(struct wayland *wayland, uint32_t msec);
    void *mutter;
};

static void on_kde_idle(void *userdata, struct org_kde_kwin_idle_timeout *timeout)
{
    struct wayland *wayland = userdata;

    link_quiet(wayland->link, wayland->quiet_after);
}

static void on_kde_input(void *userdata, struct org_kde_kwin_idle_timeout *timeout)
{
    link_input(((struct wayland *)userdata)->link);
}

static void watch_kde(struct wayland *wayland, uint32_t msec)
{
    static const struct org_kde_kwin_idle_timeout_listener listener = {on_kde_idle, on_kde_input};

    if (wayland->kde_timeout)
        org_kde_kwin_idle_timeout_release(wayland->kde_timeout);
    wayland->kde_timeout = org_kde_kwin_idle_get_idle_timeout(wayland->kde, wayland->seat, msec);
    org_kde_kwin_idle_timeout_add_listener(wayland->kde_timeout, &listener, wayland);
}

#ifdef HAVE_EXT_IDLE_NOTIFY
static void on_ext_idle(void *userdata, struct ext_idle_notification_v1 *timeout)
{
    on_kde_idle(userdata, NULL);
}

static void on_ext_input(void *userdata, struct ext_idle_notification_v1 *timeout)
{
    on_kde_input(userdata, NULL);
}

static void watch_ext(struct wayland *wayland, uint32_t msec)
{
    static const struct ext_idle_notification_v1_listener listener = {on_ext_idle, on_ext_input};

    if (wayland->ext_timeout)
        ext_idle_notification_v1_destroy(wayland->ext_timeout);
    wayland->ext_timeout =
        ext_idle_notifier_v1_get_idle_notification(wayland->ext, msec, wayland->seat);
    ext_idle_notification_v1_add_listener(wayland->ext_timeout, &listener, wayland);
}
#endif

static void watch(void *state, usec_t quiet_after)
{
    struct wayland *wayland = state;

    if (wayland->mutter) {
        mutter_watcher.watch(wayland->mutter, quiet_after);
        return;
    }
    wayland->quiet_after = quiet_after;
    wayland->watch_protocol(wayland, (uint32_t)(quiet_after / MSEC));
    wl_display_flush(wayland->display);
    /* The protocols do not tell how long it has been, and in doubt the owner is here. */
    link_input(wayland->link);
}

static void on_global(void *userdata, struct wl_registry *registry, uint32_t name,
                      const char *interface, uint32_t version)
{
    struct wayland *wayland = userdata;

    if (!wayland->seat && streq(interface, wl_seat_interface.name))
        wayland->seat = wl_registry_bind(registry, name, &wl_seat_interface, 1);
    if (!wayland->kde && streq(interface, org_kde_kwin_idle_interface.name)) {
        wayland->kde = wl_registry_bind(registry, name, &org_kde_kwin_idle_interface, 1);
        if (!wayland->ext)
            wayland->watch_protocol = watch_kde;
    }
#ifdef HAVE_EXT_IDLE_NOTIFY
    if (!wayland->ext && streq(interface, ext_idle_notifier_v1_interface.name)) {
        wayland->ext = wl_registry_bind(registry, name, &ext_idle_notifier_v1_interface, 1);
        wayland->watch_protocol = watch_ext;
    }
#endif
}

static void on_global_gone(void *userdata, struct wl_registry *registry, uint32_t name)
{
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct wayland *wayland = userdata;

    /* Not wl_display_dispatch(), which polls once more before it reads. */
    if ((wl_display_prepare_read(wayland->display) == 0 &&
         wl_display_read_events(wayland->display) < 0) ||
        wl_display_dispatch_pending(wayland->display) < 0)
        return sd_event_exit(sd_event_source_get_event(source), 0);
    return 0;
}

/* A lock on a file beside the display's socket marks it as watched. */
static int claim(struct wayland *wayland)
{
    const char *display = getenv("WAYLAND_DISPLAY");
    const char *folder = getenv("XDG_RUNTIME_DIR");

    if (!display || !folder)
        return 0;

    AUTO_FREE char *path = text_format("%s/slurm-yield-idle.%s.lock", folder, basename(display));
    wayland->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (wayland->lock < 0)
        return -errno;
    return flock(wayland->lock, LOCK_EX | LOCK_NB) < 0 ? -EALREADY : 0;
}

static int open_display(void **state, const struct login *login)
{
    static const struct wl_registry_listener listener = {on_global, on_global_gone};
    struct wayland *wayland = *state = NEW(struct wayland);

    *wayland =
        (struct wayland){.link = login->link, .display = wl_display_connect(NULL), .lock = -1};
    if (!wayland->display)
        return -EOPNOTSUPP;
    wayland->registry = wl_display_get_registry(wayland->display);
    wl_registry_add_listener(wayland->registry, &listener, wayland);
    if (wl_display_roundtrip(wayland->display) < 0)
        return -errno;

    int r = claim(wayland);
    if (r >= 0 && !(wayland->seat && wayland->watch_protocol))
        r = mutter_watcher.open(&wayland->mutter, login);
    if (r < 0)
        return r;
    return sd_event_add_io(login->event, &wayland->io, wl_display_get_fd(wayland->display), EPOLLIN,
                           on_readable, wayland);
}

static void close_display(void *state)
{
    struct wayland *wayland = state;
    void *proxies[] = {wayland->ext_timeout, wayland->ext,  wayland->kde_timeout,
                       wayland->kde,         wayland->seat, wayland->registry};

    if (wayland->mutter)
        mutter_watcher.close(wayland->mutter);
    sd_event_source_unref(wayland->io);
    for (size_t i = 0; i < LENGTH(proxies); i++)
        if (proxies[i])
            wl_proxy_destroy(proxies[i]);
    if (wayland->display)
        wl_display_disconnect(wayland->display);
    closep(&wayland->lock);
    free(wayland);
}

const struct watcher wayland_watcher = {open_display, watch, close_display};
