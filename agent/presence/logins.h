/* logind's logins. */
#pragma once

#include <sys/queue.h>

#include "agent/presence/source.h"

#define LOGIND_NAME "org.freedesktop.login1"
#define LOGIND_PATH "/org/freedesktop/login1"
#define LOGIND_MANAGER "org.freedesktop.login1.Manager"

struct login {
    LIST_ENTRY(login) link;
    struct presence *presence;
    char *id, *path;
    sd_bus_slot *slot;
    bool fresh; /* made while we watched, and not yet read */

    /* All false until logind has answered. */
    bool person;    /* not a login screen, a cron job, or what is left after a logout */
    bool local;     /* at a seat */
    bool graphical; /* with `local` false: a remote desktop */
    bool active, locked;
    uid_t uid;
    char *user;
    char *terminal; /* below /dev; NULL for none */
};

/* logind's id for the login that a process is part of, or NULL. */
char *session_of(pid_t pid);
/* A user's local or remote-desktop login: the one with this id, or else their display. */
const struct login *logins_find(const struct presence *presence, const char *session, uid_t uid);
bool logins_have_terminal(const struct presence *presence, const char *name);
