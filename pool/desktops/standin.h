/* What the head node does for one desktop in place of an agent: it keeps the work hours, with the
 * agent's decide() and plan(), but can stop a job only through Slurm. No I/O and no clock. */
#pragma once

#include "common/slurm/sync.h"
#include "pool/desktops/section.h"

/* An agent that has stopped or fallen silent gets this long to return, as it does after a restart
 * of its own or of the controller. */
#define TAKE_OVER_AFTER MINUTE

struct standin {
    char *node;
    const struct desktops_section *section; /* NULL once pool.conf no longer lists the node */
    bool active;                            /* no agent is in charge */
    bool lost_agent;                        /* one was, and fell silent */
    usec_t unattended_since;
    struct ledger ledger;
    struct sync sync;
    struct report report;
    json_t *orders;

    struct settings settings;
    bool outdated; /* they are to be merged anew */
    bool refused;  /* one of the orders */
    struct span work;
    struct bookings bookings;
    time_t max_time;
    struct now tallied;
};

struct standin *standin_new(const char *node);
void standin_free(struct standin *standin);

void standin_configure(struct standin *standin, const struct desktops_section *section);
/* Takes in the node's entry in a survey, or NULL if Slurm has no such node. */
void standin_see(struct standin *standin, const json_t *seen, struct now now);
/* Begins a round in standin->sync if one is due. Else lowers *next to when one may be. With
 * `leaving`, it undoes all that it has done. */
bool standin_begin(struct standin *standin, bool leaving, struct now now, usec_t *next);
/* Whether nothing of its doing is left in Slurm, and its last report is made. */
bool standin_is_gone(const struct standin *standin);

/* NULL if there is nothing to remember. */
json_t *standin_to_json(const struct standin *standin);
void standin_from_json(struct standin *standin, json_t *json, usec_t now);
