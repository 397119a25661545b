/* Gathers the signs of the owner from every source, and speaks to logind for the agent. Nothing
 * here blocks the event loop, and every source works without the others. */
#pragma once

#include <sys/types.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-event.h>

#include "common/policy/signs.h"
#include "common/settings/settings.h"

#define NO_USER ((uid_t)-1)

struct presence;

struct presence_host {
    /* The signs or the sitter changed. Called at once, as the hand-back runs inside it. */
    void (*changed)(void *userdata);
    bool (*is_owner)(uid_t uid, void *userdata);
    bool (*in_job)(pid_t pid, void *userdata);
    void *userdata;
};

/* `settings` stays valid; presence_reconfigure() follows each change to it. That may change the
 * signs, but like the other functions here it does not call `changed`; only presence_report() does.
 */
int presence_new(struct presence **ret, sd_event *event, sd_bus *bus,
                 const struct settings *settings, const struct presence_host *host);
void presence_free(struct presence *presence);
void presence_reconfigure(struct presence *presence);
/* After `is_owner` has changed its answer. This one may call `changed`. */
void presence_owners_changed(struct presence *presence);

const struct signs *presence_signs(const struct presence *presence);
/* The user of the active local login, or NO_USER, as always without logind. */
uid_t presence_sitter(const struct presence *presence);
/* The values of the QuietAfter property and, for people, of the "no-idle-source" problem (NULL
 * when there is none). */
usec_t presence_quiet_after(const struct presence *presence);
const char *presence_unwatched(const struct presence *presence);
/* Appends the value of the Sources property. */
int presence_append_sources(const struct presence *presence, sd_bus_message *message);

/* Whether this process belongs to a local or remote-desktop login. */
bool presence_is_desktop_login(struct presence *presence, uid_t uid, pid_t pid);
/* Admits the sender of a Report call that passed the gate, until it leaves the bus. -EUSERS when
 * that user has too many. */
int presence_add_reporter(struct presence *presence, const char *sender, uid_t uid, pid_t pid);
bool presence_has_reporter(const struct presence *presence, const char *sender);
void presence_report(struct presence *presence, const char *sender, bool active, usec_t idle,
                     bool screen_held);
/* The value of a reporter's GetDoorbell call, for the caller to close. -ENOENT if it is none. */
int presence_make_doorbell(struct presence *presence, const char *sender);

/* For power.stay_awake: whether the node holds jobs, paused ones too. */
void presence_set_jobs(struct presence *presence, bool any);
/* Slurm has been told of the departure, so the machine may go. */
void presence_let_depart(struct presence *presence);
