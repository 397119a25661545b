/* Who is logged in, and how. This asks logind on the bus, as sd-login tells nothing of locks. */
#include "agent/presence/logins.h"

#include <systemd/sd-login.h>

#include "agent/presence/peer.h"
#include "common/util.h"

#define LOGIND_SESSION "org.freedesktop.login1.Session"

struct logins {
    struct peer logind;
    sd_bus_slot *list_slot;
    LIST_HEAD(, login) all;
    usec_t greeted;
    const struct login *unwatched;
    char *problem;
};

static bool is_desktop(const struct login *login)
{
    return login->person && (login->local || login->graphical);
}

static void login_free(struct login *login)
{
    LIST_REMOVE(login, link);
    sd_bus_slot_unref(login->slot);
    free(login->id);
    free(login->path);
    free(login->user);
    free(login->terminal);
    free(login);
}

/* Returns whether the login has a terminal that it had not before. */
static bool read_login(struct login *login, sd_bus_message *reply)
{
    const char *class = "";
    const char *state = "";
    const char *type = "";
    const char *seat = "";
    const char *user = "";
    const char *terminal = "";
    int active = false;
    int locked = false;
    const struct property wanted[] = {
        {"Class", "s", &class},       {"State", "s", &state},
        {"Type", "s", &type},         {"Seat", "(so)", &seat},
        {"Name", "s", &user},         {"User", "(uo)", &login->uid},
        {"TTY", "s", &terminal},      {"Active", "b", &active},
        {"LockedHint", "b", &locked}, {0},
    };

    if (properties_read(reply, wanted) < 0)
        return false;
    login->person = starts_with(class, "user") && !streq(state, "closing");
    login->local = *seat != '\0';
    login->graphical = streq(type, "x11") || streq(type, "wayland") || streq(type, "mir");
    login->active = active;
    login->locked = locked;
    text_replace(&login->user, user);
    bool has_terminal = *terminal && login->person && !login->graphical;
    return text_replace(&login->terminal, has_terminal ? terminal : NULL) && has_terminal;
}

static int on_login_read(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct login *login = userdata;
    bool was_locked = login->locked;
    bool new_terminal = read_login(login, reply);

    if (is_desktop(login) && (login->fresh || (was_locked && !login->locked)))
        login->presence->logins->greeted = clock_usec(CLOCK_MONOTONIC);
    login->fresh = false;
    presence_update(login->presence);
    if (new_terminal)
        terminals_recall(login->presence, login->terminal);
    return 0;
}

static void ask_about(struct login *login)
{
    peer_get_all(&login->presence->logins->logind, &login->slot,
                 (struct request){login->path, LOGIND_SESSION, NULL, on_login_read, login});
}

static struct login *find_by_path(const struct logins *logins, const char *path)
{
    struct login *login = NULL;

    LIST_FOREACH (login, &logins->all, link)
        if (streq(login->path, path))
            break;
    return login;
}

static struct login *add_login(struct presence *presence, const char *id, const char *path)
{
    struct login *login = find_by_path(presence->logins, path);

    if (!login) {
        login = NEW(struct login);
        *login = (struct login){.presence = presence, .id = text_copy(id), .path = text_copy(path)};
        LIST_INSERT_HEAD(&presence->logins->all, login, link);
    }
    ask_about(login);
    return login;
}

/* A login counts as listed from when we ask about it. */
static void unlist_all(struct logins *logins)
{
    struct login *login = NULL;

    LIST_FOREACH (login, &logins->all, link)
        login->slot = sd_bus_slot_unref(login->slot);
}

static void drop_unlisted(struct logins *logins)
{
    for (struct login *next = LIST_FIRST(&logins->all); next;) {
        struct login *login = next;

        next = LIST_NEXT(login, link);
        if (!login->slot)
            login_free(login);
    }
}

static int on_listed(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct presence *presence = userdata;
    const char *id = NULL;
    const char *path = NULL;

    if (sd_bus_message_is_method_error(reply, NULL) ||
        sd_bus_message_enter_container(reply, 'a', "(susso)") < 0)
        return 0;
    unlist_all(presence->logins);
    while (sd_bus_message_read(reply, "(susso)", &id, NULL, NULL, NULL, &path) > 0)
        add_login(presence, id, path);
    drop_unlisted(presence->logins);
    presence_update(presence);
    return 0;
}

/* Logins outlast a restart of logind, so they are kept while it is away. */
static void on_logind_moved(void *userdata)
{
    struct presence *presence = userdata;
    struct logins *logins = presence->logins;
    struct request list = {LOGIND_PATH, LOGIND_MANAGER, "ListSessions", on_listed, presence};

    if (logins->logind.owner)
        peer_call(&logins->logind, &logins->list_slot, list, "");
    presence_update(presence);
}

static void on_signal(sd_bus_message *signal, void *userdata)
{
    struct presence *presence = userdata;
    struct login *login = find_by_path(presence->logins, sd_bus_message_get_path(signal));
    const char *id = NULL;
    const char *path = NULL;

    if (login) {
        ask_about(login);
    } else if (sd_bus_message_is_signal(signal, LOGIND_MANAGER, "SessionNew") &&
               sd_bus_message_read(signal, "so", &id, &path) > 0) {
        /* A restarted logind announces the old logins again. */
        bool fresh = !find_by_path(presence->logins, path);
        add_login(presence, id, path)->fresh |= fresh;
    } else if (sd_bus_message_is_signal(signal, LOGIND_MANAGER, "SessionRemoved") &&
               sd_bus_message_read(signal, "so", NULL, &path) > 0 &&
               (login = find_by_path(presence->logins, path))) {
        login_free(login);
        presence_update(presence);
    }
}

char *session_of(pid_t pid)
{
    char *session = NULL;

    return pid > 0 && sd_pid_get_session(pid, &session) >= 0 ? session : NULL;
}

const struct login *logins_find(const struct presence *presence, const char *session, uid_t uid)
{
    const struct login *login = NULL;
    const struct login *display = NULL;

    LIST_FOREACH (login, &presence->logins->all, link) {
        if (session && streq(login->id, session))
            return is_desktop(login) && login->uid == uid ? login : NULL;
        /* The list has the newest first, and logind takes the oldest as the display. */
        if (is_desktop(login) && login->uid == uid &&
            (!display || login->graphical || !display->graphical))
            display = login;
    }
    return display;
}

bool presence_is_desktop_login(struct presence *presence, uid_t uid, pid_t pid)
{
    AUTO_FREE char *session = session_of(pid);

    return logins_find(presence, session, uid) != NULL;
}

uid_t presence_sitter(const struct presence *presence)
{
    const struct login *login = NULL;

    LIST_FOREACH (login, &presence->logins->all, link)
        if (login->person && login->local && login->active)
            return login->uid;
    return NO_USER;
}

bool logins_have_terminal(const struct presence *presence, const char *name)
{
    const struct login *login = NULL;

    LIST_FOREACH (login, &presence->logins->all, link)
        if (login->terminal && streq(login->terminal, name))
            return true;
    return false;
}

const char *presence_unwatched(const struct presence *presence)
{
    struct logins *logins = presence->logins;

    if (!logins->unwatched)
        return NULL;

    AUTO_FREE char *user = text_clean(logins->unwatched->user);
    AUTO_FREE char *problem =
        text_format("Nothing tells whether %s is using the %s: run slurm-yield-idle in that login",
                    user, logins->unwatched->local ? "desktop" : "remote desktop");
    text_replace(&logins->problem, problem);
    return logins->problem;
}

static bool is_unwatched(const struct presence *presence, const struct login *login)
{
    return presence->settings->input.action != ACTION_LEND && login->person && login->graphical &&
           !(login->local && evdev_works(presence)) && !reporters_watch(presence, login);
}

static void fill(struct presence *presence, struct signs *signs)
{
    struct logins *logins = presence->logins;

    LIST_FOREACH (logins->unwatched, &logins->all, link)
        if (is_unwatched(presence, logins->unwatched))
            break;
    signs->unwatched = logins->unwatched != NULL;
    signs->greeted = logins->greeted;
    /* A fingerprint or a smart card takes no key. */
    activity_merge(&signs->input, (struct activity){.last = logins->greeted});
}

static int start(struct presence *presence)
{
    presence->logins = NEW(struct logins);
    presence->logins->logind = (struct peer){.bus = presence->bus,
                                             .name = LOGIND_NAME,
                                             .moved = on_logind_moved,
                                             .signalled = on_signal,
                                             .match = "path_namespace='" LOGIND_PATH "'",
                                             .userdata = presence};
    return peer_start(&presence->logins->logind);
}

static void stop(struct presence *presence)
{
    struct logins *logins = presence->logins;

    unlist_all(logins);
    drop_unlisted(logins);
    peer_stop(&logins->logind);
    sd_bus_slot_unref(logins->list_slot);
    free(logins->problem);
    free(logins);
}

static bool check(const struct presence *presence, const char **remark)
{
    bool works = presence->logins->logind.owner != NULL;

    *remark = works ? "Follows logins and screen locks"
                    : "logind is not on the bus, so logins and screen locks are not seen";
    return works;
}

const struct source logins_source = {
    .name = "logins", .start = start, .stop = stop, .fill = fill, .check = check};
