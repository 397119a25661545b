/* Moves Slurm towards the plan for one node, a round of calls at a time, until it gets there. */
#pragma once

#include "common/policy/booking.h"
#include "common/slurm/ledger.h"
#include "common/slurm/report.h"

/* What the last rounds have shown. */
struct sync {
    /* Set by the user of this. */
    struct ledger *ledger;
    const char *reason; /* for the drain */
    bool read_only;
    const struct report *report; /* for the node's Comment; NULL leaves that alone */

    bool known, closed, ours; /* the node; closed is drained or down, by anyone */
    bool may_be_ours;         /* the drain; unlike `ours`, true from when it is sent */
    bool may_have_booked;
    struct bookings booked; /* valid unless bookings_at is 0 */
    bool cores_busy;        /* those to be kept are not, since jobs still have them */
    time_t max_time;
    usec_t node_at, bookings_at; /* when to look again */
    bool spread;                 /* node_at has had its random start */
    usec_t node_wait, bookings_wait, wait;
    unsigned failures;
    char *problem, *error; /* a token and a sentence, or NULL */
    json_t *orders;        /* as from orders_read(); NULL until the node has been seen */
    struct report reported;
    usec_t reports_paid; /* when the reports made so far will have had their spacing */

    json_t *round; /* the request that is under way, or NULL */
    struct bookings sent;
};

/* Begins a round if one is due, and gives its request, which stays in sync->round. Else NULL, and
 * *next is lowered to when one will be. */
json_t *sync_begin(struct sync *sync, const char *node, const struct plan *plan,
                   const struct bookings *bookings, usec_t now, usec_t *next);
/* Whether the round could not be traced to us after a crash, unless it is first put on record. */
bool sync_needs_record(const struct sync *sync);
void sync_end(struct sync *sync, json_t *answer, usec_t now);
/* Notes the problem in an answer, and backs off. False if there is none. */
bool sync_failed(struct sync *sync, json_t *answer, usec_t now);
/* After a job has left the node. */
void sync_cores_freed(struct sync *sync, usec_t now);
/* Trusts nothing that it has seen, as after a sleep. */
void sync_forget(struct sync *sync);
void sync_done(struct sync *sync);

bool sync_is_booked(const struct sync *sync, const struct bookings *bookings);
bool sync_is_reported(const struct sync *sync);
/* Whether a drain, a suspension or a reservation of ours may be in Slurm. */
bool sync_has_claims(const struct sync *sync);
