/* The jobs of one node, with what we have done to them: turns their targets into calls for Slurm,
 * and Slurm's answers into what we know. No I/O and no clock. */
#pragma once

#include <jansson.h>

#include "common/policy/plan.h"

/* How long Slurm may take to carry out a call that timed out, or to save what it has done. What we
 * see after that is taken as final. */
#define DOUBT (6 * SEC)

struct ledger {
    struct job *jobs; /* by id */
    size_t count;
    /* An eviction is done, or cannot be done. */
    void (*evicted)(const struct job *job, enum cause cause, bool requeued, void *userdata);
    void *userdata;
};

struct job *ledger_find(const struct ledger *ledger, uint32_t id);
/* Finds or adds. Moves the other jobs. */
struct job *ledger_get(struct ledger *ledger, uint32_t id);
/* Forgets the jobs that have left and on which nothing of ours remains. True if there were any. */
bool ledger_prune(struct ledger *ledger);
/* Whether anything of ours may still have to be undone in Slurm. */
bool ledger_has_claims(const struct ledger *ledger);

/* The calls that the targets ask for, with the intent recorded in the jobs. */
json_t *ledger_calls(struct ledger *ledger);
/* Takes in the answer to those calls. `shaky` says that this or the last one failed: a call that
 * hung in the controller's queue runs when that answers again. Gives a sentence on the last
 * refusal, to free, or NULL. */
char *ledger_absorb(struct ledger *ledger, json_t *calls, json_t *answer, bool shaky, usec_t now);

json_t *ledger_to_json(const struct ledger *ledger);
/* `same_boot` says that monotonic moments in it still hold. */
void ledger_from_json(struct ledger *ledger, json_t *json, bool same_boot, usec_t now);
