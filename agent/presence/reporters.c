/* What each login's slurm-yield-idle has reported. */
#include <errno.h>
#include <fcntl.h>
#include <sys/queue.h>

#include "agent/presence/logins.h"
#include "agent/presence/peer.h"
#include "agent/presence/source.h"
#include "common/util.h"

#define MAX_REPORTERS_PER_USER 8
/* Each takes one of the 512 match rules that the system bus allows a connection. */
#define MAX_REPORTERS 256

struct reporter {
    LIST_ENTRY(reporter) link;
    struct presence *presence;
    struct peer peer;
    char *sender;
    uid_t uid;
    char *session;             /* logind's id, or NULL for a process outside any login */
    sd_event_source *doorbell; /* on only while it has said that there is no input */
    struct activity said_input;
    bool said_held;
    struct activity input, screen; /* what counts of that */
};

struct reporters {
    LIST_HEAD(, reporter) all;
    struct activity past_input, past_screen; /* of those that have left */
};

static struct reporter *find(const struct presence *presence, const char *sender)
{
    struct reporter *reporter = NULL;

    LIST_FOREACH (reporter, &presence->reporters->all, link)
        if (streq(reporter->sender, sender))
            break;
    return reporter;
}

static void reporter_free(struct reporter *reporter)
{
    peer_stop(&reporter->peer);
    sd_event_source_unref(reporter->doorbell);
    free(reporter->sender);
    free(reporter->session);
    free(reporter);
}

static void on_moved(void *userdata)
{
    struct reporter *reporter = userdata;
    struct presence *presence = reporter->presence;

    if (reporter->peer.owner)
        return;
    activity_switch(&reporter->input, false);
    activity_switch(&reporter->screen, false);
    activity_merge(&presence->reporters->past_input, reporter->input);
    activity_merge(&presence->reporters->past_screen, reporter->screen);
    LIST_REMOVE(reporter, link);
    reporter_free(reporter);
    presence_update(presence);
}

static bool has_room(const struct reporters *reporters, uid_t uid)
{
    const struct reporter *reporter = NULL;
    unsigned all = 0;
    unsigned theirs = 0;

    LIST_FOREACH (reporter, &reporters->all, link) {
        all++;
        theirs += reporter->uid == uid;
    }
    return all < MAX_REPORTERS && theirs < MAX_REPORTERS_PER_USER;
}

int presence_add_reporter(struct presence *presence, const char *sender, uid_t uid, pid_t pid)
{
    if (find(presence, sender))
        return 0;
    if (!has_room(presence->reporters, uid))
        return -EUSERS;

    struct reporter *reporter = NEW(struct reporter);
    *reporter = (struct reporter){.presence = presence, .sender = text_copy(sender), .uid = uid};
    reporter->peer = (struct peer){
        .bus = presence->bus, .name = reporter->sender, .moved = on_moved, .userdata = reporter};
    reporter->session = session_of(pid);
    int r = peer_start(&reporter->peer);
    if (r < 0) {
        reporter_free(reporter);
        return r;
    }
    LIST_INSERT_HEAD(&presence->reporters->all, reporter, link);
    return 0;
}

bool presence_has_reporter(const struct presence *presence, const char *sender)
{
    return find(presence, sender) != NULL;
}

/* Comes after the hand-back. A ring that is left in the pipe would later pass for new input. */
static void reset_doorbell(struct reporter *reporter)
{
    bool active = reporter->said_input.ongoing;
    char rings[64];

    if (!reporter->doorbell)
        return;
    if (active && read(sd_event_source_get_io_fd(reporter->doorbell), rings, sizeof rings) == 0)
        reporter->doorbell = sd_event_source_unref(reporter->doorbell);
    else
        sd_event_source_set_enabled(reporter->doorbell, active ? SD_EVENT_OFF : SD_EVENT_ON);
}

static int on_ring(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct reporter *reporter = userdata;

    if (!(events & EPOLLIN)) {
        reporter->doorbell = sd_event_source_unref(reporter->doorbell);
        return 0;
    }
    reporter->said_input = (struct activity){true, clock_usec(CLOCK_MONOTONIC)};
    presence_update(reporter->presence);
    reset_doorbell(reporter);
    return 0;
}

int presence_make_doorbell(struct presence *presence, const char *sender)
{
    struct reporter *reporter = find(presence, sender);
    int ends[2];

    if (!reporter)
        return -ENOENT;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return -errno;
    reporter->doorbell = sd_event_source_unref(reporter->doorbell);
    int r =
        sd_event_add_io(presence->event, &reporter->doorbell, ends[0], EPOLLIN, on_ring, reporter);
    if (r < 0) {
        close(ends[0]);
        close(ends[1]);
        return r;
    }
    sd_event_source_set_io_fd_own(reporter->doorbell, true);
    sd_event_source_set_priority(reporter->doorbell, SD_EVENT_PRIORITY_IMPORTANT);
    reset_doorbell(reporter);
    return ends[1];
}

void presence_report(struct presence *presence, const char *sender, bool active, usec_t idle,
                     bool screen_held)
{
    struct reporter *reporter = find(presence, sender);
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    if (!reporter)
        return;
    reporter->said_input = (struct activity){active, idle < now ? now - idle : 1};
    reporter->said_held = screen_held;
    presence_update(presence);
    reset_doorbell(reporter);
}

bool reporters_watch(const struct presence *presence, const struct login *login)
{
    const struct reporter *reporter = NULL;

    LIST_FOREACH (reporter, &presence->reporters->all, link)
        if (logins_find(presence, reporter->session, reporter->uid) == login)
            return true;
    return false;
}

static int start(struct presence *presence)
{
    presence->reporters = NEW(struct reporters);
    return 0;
}

static void stop(struct presence *presence)
{
    for (struct reporter *next = LIST_FIRST(&presence->reporters->all); next;) {
        struct reporter *reporter = next;

        next = LIST_NEXT(reporter, link);
        reporter_free(reporter);
    }
    free(presence->reporters);
}

static void weigh(struct presence *presence, struct reporter *reporter)
{
    const struct login *login = logins_find(presence, reporter->session, reporter->uid);
    bool hidden = login && (login->locked || (login->local && !login->active));

    activity_switch(&reporter->screen, reporter->said_held && !hidden);
    /* Some programs hold the screen on in a way that looks like endless input. Behind a lock
     * screen, only the devices themselves are believed. */
    if (hidden && login->local && evdev_works(presence)) {
        activity_switch(&reporter->input, false);
        return;
    }
    reporter->input.ongoing = false;
    activity_merge(&reporter->input, reporter->said_input);
}

static void fill(struct presence *presence, struct signs *signs)
{
    struct reporter *reporter = NULL;

    activity_merge(&signs->input, presence->reporters->past_input);
    activity_merge(&signs->screen, presence->reporters->past_screen);
    LIST_FOREACH (reporter, &presence->reporters->all, link) {
        weigh(presence, reporter);
        activity_merge(&signs->input, reporter->input);
        activity_merge(&signs->screen, reporter->screen);
    }
}

static bool check(const struct presence *presence, const char **remark)
{
    bool any = !LIST_EMPTY(&presence->reporters->all);

    *remark = any ? "slurm-yield-idle watches a display" : "No login runs slurm-yield-idle";
    return any;
}

const struct source reporters_source = {
    .name = "reporter", .start = start, .stop = stop, .fill = fill, .check = check};
