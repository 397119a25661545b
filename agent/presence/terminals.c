/* An owner typing on a console or over ssh.
 *
 * inotify tells when a program reads from a terminal, which output does not cause. As with the
 * input devices, only the first read wakes the agent, and the rest are collected at each tick. */
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

#include "agent/presence/logins.h"
#include "agent/presence/processes.h"
#include "common/util.h"

#define QUIET_AFTER (15 * SEC)

struct terminal {
    char name[16]; /* below /dev */
    int watch;
    bool read;    /* since the last look */
    bool used;    /* by an owner */
    bool foreign; /* typed on by someone who is not known for an owner */
    time_t atime; /* when it was last looked at */
};

struct terminals {
    int inotify, folder_watch;
    bool denied; /* the watch of some terminal */
    sd_event_source *first_read;
    struct terminal *all;
    size_t count;
    usec_t last_read; /* of any terminal; 0 while the next read is to wake us */
    struct activity typing;
};

static struct terminal *find_by_watch(const struct terminals *terminals, int watch)
{
    for (size_t i = 0; i < terminals->count; i++)
        if (terminals->all[i].watch == watch)
            return &terminals->all[i];
    return NULL;
}

static void add_terminal(struct terminals *terminals, const char *path)
{
    struct terminal terminal = {.watch = inotify_add_watch(terminals->inotify, path, IN_ACCESS)};

    terminals->denied |= terminal.watch < 0 && errno != ENOENT;
    if (terminal.watch < 0 || find_by_watch(terminals, terminal.watch))
        return;
    (void)snprintf(terminal.name, sizeof terminal.name, "%s", path + strlen("/dev/"));
    APPEND(terminals->all, terminals->count) = terminal;
}

static void add_terminals(struct terminals *terminals)
{
    glob_t found = {0};

    if (glob("/dev/{pts/[0-9],tty[1-9]}*", GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_terminal(terminals, found.gl_pathv[i]);
    globfree(&found);
}

static void take_event(struct terminals *terminals, const struct inotify_event *event)
{
    struct terminal *terminal = find_by_watch(terminals, event->wd);

    if (event->mask & IN_Q_OVERFLOW) {
        add_terminals(terminals);
    } else if (event->wd == terminals->folder_watch && event->len > 0) {
        AUTO_FREE char *path = text_format("/dev/pts/%s", event->name);
        add_terminal(terminals, path);
    } else if (terminal && event->mask & IN_IGNORED) {
        *terminal = terminals->all[--terminals->count];
    } else if (terminal) {
        terminal->read = true;
    }
}

static void take_events(struct terminals *terminals)
{
    char buffer[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
    ssize_t length = 0;

    while ((length = read(terminals->inotify, buffer, sizeof buffer)) > 0)
        for (const char *next = buffer; next < buffer + length;) {
            const struct inotify_event *event = (const struct inotify_event *)next;

            take_event(terminals, event);
            next += sizeof *event + event->len;
        }
}

static bool stat_terminal(const struct terminal *terminal, struct stat *ret)
{
    AUTO_FREE char *path = text_format("/dev/%s", terminal->name);

    return stat(path, ret) == 0;
}

/* A terminal window has no login of its own, and what is typed there counts as input. */
static bool is_window(const struct presence *presence, const struct terminal *terminal)
{
    return presence->signs.input.ongoing && starts_with(terminal->name, "pts/") &&
           !logins_have_terminal(presence, terminal->name);
}

static bool is_owners(struct presence *presence, struct terminal *terminal,
                      const struct stat *status)
{
    if (is_window(presence, terminal))
        return false;
    terminal->foreign = !presence->host.is_owner(status->st_uid, presence->host.userdata);
    if (terminal->foreign)
        return false;
    if (terminal->used)
        return true;
    processes_scan(presence->processes);
    terminal->used = !processes_job_has_terminal(presence->processes, status->st_rdev);
    if (!terminal->used)
        inotify_rm_watch(presence->terminals->inotify, terminal->watch);
    return terminal->used;
}

/* Pagers and password prompts read through /dev/tty, which may move the terminal's access time
 * but tells inotify nothing. */
static bool was_typed_on(struct presence *presence, struct terminal *terminal)
{
    bool was_read = terminal->read;
    struct stat status;

    terminal->read = false;
    if ((!was_read && !terminal->used) || !stat_terminal(terminal, &status))
        return false;
    was_read |= status.st_atime != terminal->atime;
    terminal->atime = status.st_atime;
    return was_read && is_owners(presence, terminal, &status);
}

static void look(struct presence *presence, usec_t now)
{
    struct terminals *terminals = presence->terminals;
    usec_t quiet_after = within_idle_after(presence, QUIET_AFTER);
    bool was_ongoing = terminals->typing.ongoing;

    take_events(terminals);
    if (now >= terminals->last_read + quiet_after)
        terminals->last_read = 0;
    if (now >= terminals->typing.last + quiet_after)
        terminals->typing.ongoing = false;
    for (size_t i = 0; i < terminals->count; i++) {
        if (terminals->all[i].read)
            terminals->last_read = now;
        if (was_typed_on(presence, &terminals->all[i]))
            terminals->typing = (struct activity){true, now};
    }
    if (terminals->typing.ongoing != was_ongoing)
        presence_update(presence);
    sd_event_source_set_enabled(terminals->first_read,
                                terminals->last_read ? SD_EVENT_OFF : SD_EVENT_ON);
}

static int on_first_read(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    look(userdata, clock_usec(CLOCK_MONOTONIC));
    presence_plan_tick(userdata);
    return 0;
}

static bool wants_tick(const struct presence *presence)
{
    const struct terminals *terminals = presence->terminals;

    for (size_t i = 0; i < terminals->count; i++)
        if (terminals->all[i].used)
            return true;
    return terminals->last_read || terminals->typing.ongoing;
}

static void recall(struct presence *presence, struct terminal *terminal)
{
    struct now now = clock_now();
    struct stat status;

    if (!stat_terminal(terminal, &status) || !is_owners(presence, terminal, &status))
        return;
    terminal->atime = status.st_atime;
    usec_t ago = status.st_atime < now.wall ? (usec_t)(now.wall - status.st_atime) * SEC : 0;
    if (ago < now.mono)
        activity_merge(&presence->terminals->typing, (struct activity){.last = now.mono - ago});
    presence_update(presence);
}

void terminals_recall(struct presence *presence, const char *name)
{
    struct terminals *terminals = presence->terminals;

    if (terminals->inotify < 0)
        return;
    look(presence, clock_usec(CLOCK_MONOTONIC));
    for (size_t i = 0; i < terminals->count; i++)
        if (streq(terminals->all[i].name, name))
            recall(presence, &terminals->all[i]);
    presence_plan_tick(presence);
}

void presence_owners_changed(struct presence *presence)
{
    struct terminals *terminals = presence->terminals;

    for (size_t i = 0; i < terminals->count; i++)
        if (terminals->all[i].foreign)
            recall(presence, &terminals->all[i]);
    presence_plan_tick(presence);
}

static void switch_off(struct terminals *terminals)
{
    sd_event_source_disable_unref(terminals->first_read);
    closep(&terminals->inotify);
    free(terminals->all);
    *terminals = (struct terminals){.inotify = -1};
}

static void configure(struct presence *presence)
{
    struct terminals *terminals = presence->terminals;

    if (presence->settings->terminal.action == ACTION_LEND) {
        switch_off(terminals);
        return;
    }
    if (terminals->inotify >= 0)
        return;
    terminals->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (terminals->inotify < 0 ||
        sd_event_add_io(presence->event, &terminals->first_read, terminals->inotify, EPOLLIN,
                        on_first_read, presence) < 0) {
        switch_off(terminals);
        return;
    }
    /* After a report of the same key, so that a terminal window is known for one. */
    sd_event_source_set_priority(terminals->first_read, SD_EVENT_PRIORITY_IDLE);
    terminals->folder_watch = inotify_add_watch(terminals->inotify, "/dev/pts", IN_CREATE);
    add_terminals(terminals);
}

static int start(struct presence *presence)
{
    presence->terminals = NEW(struct terminals);
    presence->terminals->inotify = -1;
    return 0;
}

static void stop(struct presence *presence)
{
    switch_off(presence->terminals);
    free(presence->terminals);
}

static void fill(struct presence *presence, struct signs *signs)
{
    signs->terminal = presence->terminals->typing;
}

static bool check(const struct presence *presence, const char **remark)
{
    if (presence->settings->terminal.action == ACTION_LEND) {
        *remark = REMARK_OFF;
        return true;
    }

    const struct terminals *terminals = presence->terminals;
    bool works = terminals->inotify >= 0 && terminals->folder_watch >= 0 && !terminals->denied;
    *remark = works ? "Watches the consoles and ssh logins"
                    : "inotify cannot watch all of /dev/tty* and /dev/pts";
    return works;
}

const struct source terminals_source = {.name = "terminals",
                                        .start = start,
                                        .stop = stop,
                                        .configure = configure,
                                        .fill = fill,
                                        .wants_tick = wants_tick,
                                        .tick = look,
                                        .check = check};
