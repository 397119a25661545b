/* The agent's one state, and its one way forward: something changes, and agent_update() runs. */
#pragma once

#include <systemd/sd-bus.h>
#include <systemd/sd-event.h>

#include "agent/state/owners.h"
#include "common/slurm/sync.h"

/* What slurm.conf says of this node. Remembered, so that jobs are found even if it breaks. */
struct site {
    char *node, *spool;
    bool cgroups;
    usec_t kill_wait;
};

enum phase {
    PHASE_RUNNING,
    PHASE_RELEASING, /* undo everything, then exit */
    PHASE_DEPARTING, /* the system is going down: move the jobs, keep the drain, then exit */
};

struct agent {
    sd_event *event;
    bool dry_run;
    enum phase phase;

    const char *runtime; /* the folder */
    struct store *store;
    struct store *memo; /* in the runtime folder, which is memory */
    struct config *config;
    const struct settings *settings;
    struct history *history;
    struct presence *presence; /* NULL under --release, like `server` and `history` */
    struct server *server;
    struct steps *steps;
    struct liaison *liaison;
    struct share *share; /* NULL under --dry-run */
    struct guest *guest;
    struct owners *owners;

    struct site site;
    struct facts facts;
    struct ledger ledger;
    struct sync sync;
    struct decision decision;
    struct plan plan;
    struct bookings bookings;
    usec_t crowded_until; /* as in struct situation */

    char *settings_problem;
    int save_error;
    json_t *saved; /* the journal as last written */
    bool calendar_changed;
    const char *ended[MAX_RESERVATIONS + 1]; /* choices that the owner is still to be told of */
    size_t ended_count;
    struct decision logged;

    sd_event_source *follow_up, *mono_timer, *wall_timer;
    /* Called after each follow-up while the phase is not PHASE_RUNNING. */
    void (*progressed)(struct agent *agent);
};

/* Sets up all but the bus and the presence sources, from what the journal remembers. */
void agent_init(struct agent *agent);
void agent_done(struct agent *agent);

/* Decides, plans, and freezes or thaws. All that is slower follows on the next turn of the loop. */
void agent_update(void *userdata);
/* After the settings or the wall clock have changed. */
void agent_reconfigure(struct agent *agent);
/* Whether Slurm has been told all that it must know before the machine goes. */
bool agent_may_depart(const struct agent *agent);
/* The value of the Detail property. */
const char *agent_detail(const struct agent *agent);
