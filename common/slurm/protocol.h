/* How we talk to slurm-yield-link, the child process that alone calls libslurm. That library exits
 * on a bad slurm.conf and blocks for many seconds on a dead controller; here neither does harm.
 *
 * The child reads one JSON object a line from its standard input, and answers each with one line.
 * If slurm.conf is unusable it exits, with the cause on standard error. An answer that has
 * "problem" (a token of the bus's Problems property) and "error" (a sentence) tells of a failure;
 * what was done before it is still in the answer.
 *
 *   {"hello": NAME}      NAME may be "": find it. Needs no controller.
 *     -> {"node", "spool", "tracking" (ProctrackType), "kill_wait", "version" (built against),
 *         "schedules_memory"}
 *
 *   {"node": NAME, "want": "drain" | "open" | "look", "jobs": [CALL...], "bookings": [...]}
 *     -> {"node": {"closed", "ours", "state", "reason", "version" (of slurmd), "orders"},
 *         "jobs": [OUTCOME...], "booked": true, "cores_busy", "max_time"}
 *
 *   All but "node" are optional, and done in this order. "drain" and "open" change nothing where
 * the node's reason is someone else's. "reason" replaces the agent's own. CALL is {"id", "op",
 * "note", "minutes", "holds", "cause", "view"}: the op is done only if the state is still that of
 * "view". OUTCOME is {"id", "result", "view"}, and "error" if it was refused. "bookings" is the
 * whole list of {"from", "until", "user", "cores"} that the node should have. With "cores_busy"
 * it has all of them but one for cores, which Slurm will not make until jobs have left those.
 *
 *   With "drain" or "open", "report" (see report.h; empty for none) is kept in the node's Comment,
 * and a hold among the node's "orders" (see orders.h) keeps it drained, with a reason that is not
 * "ours" until the hold ends.
 *
 *   An asker with a "reason" of its own is told "superseded" if an agent reports from the node. If
 * it had said "in_charge", its calls and bookings are then left undone.
 *
 *   {"desktops": {NAME: HAS_JOBS...}}     The queue is read only if one with no agent has jobs.
 *     -> {"desktops": {NAME: {"closed", "ours", "orders", "report", "jobs": [{"id", "suspended",
 * "changed_at"}]}}}
 *
 *   {"rescue": true}     Lifts the holds that desktops left on jobs when they vanished.
 *     -> {"jobs": [OUTCOME...]}
 *
 *   {"ranks": HOSTLIST}  Gives those desktops their feature and weight. May come with "rescue".
 *
 *   {"power": ...}       See serve_power() in child/child.h.
 */
#pragma once

#include <jansson.h>

#include "common/policy/job.h"

#define LINK_PROGRAM BIN_TO_LIBEXEC "/slurm-yield-link"
/* Anyone on the cluster can read it, so it names no trigger and no person. */
#define AGENT_REASON "slurm-yield: with its owner"
#define DESKTOPS_REASON "slurm-yield: with its owner (head node)"
#define HOLD_REASON "slurm-yield: held by the admin"

enum result {
    RESULT_DONE,
    RESULT_SKIPPED, /* the job was no longer as the call expected, or no other node had room */
    RESULT_REFUSED,
    RESULT_UNSURE, /* sent, but not answered: Slurm may still carry it out */
};

const char *op_name(enum job_op op);
const char *result_name(enum result result);
/* These give -EINVAL for an unknown name. */
int op_from_name(const char *name);
int result_from_name(const char *name);

/* Whether two versions, such as 22.05.8, are of one release, which decides Slurm's protocol. */
bool same_release(const char *a, const char *b);

json_t *view_to_json(const struct job_view *view);
int view_from_json(struct job_view *view, json_t *json);

/* A member of an object, or "" and 0 where there is none. */
const char *json_text(const json_t *object, const char *key);
json_int_t json_number_at(const json_t *object, const char *key);
bool json_flag(const json_t *object, const char *key);
