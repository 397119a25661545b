/* The parts of slurm-yield-link. Each takes its share of a request and adds to the answer. */
#pragma once

/* From 26.05 most calls take a step id; this keeps those that take a job id. */
#define SLURM_BACKWARD_COMPAT

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "common/slurm/protocol.h"
#include "common/slurm/standing.h"
#include "common/util.h"

#define SINCE_SLURM(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

/* For what comes from Slurm's allocator. Exported, but in no installed header. */
extern void slurm_xfree(void **pointer);

#if SINCE_SLURM(26, 5)
#define slurm_free_ctl_conf slurm_free_conf
#endif

/* Slurm's error for a call that returned `status`, or 0. Some calls return it, others set errno. */
static inline int slurm_outcome(int status)
{
    if (status != SLURM_ERROR)
        return status;
    return errno ? errno : SLURM_ERROR;
}

/* In place of Slurm's own, which leak the free text in some releases. */
void free_nodes(node_info_msg_t **nodes);
void free_jobs(job_info_msg_t **jobs);

static inline bool node_is_drained(const node_info_t *node)
{
    return node->node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL);
}

static inline bool node_is_down(const node_info_t *node)
{
    return (node->node_state & NODE_STATE_BASE) == NODE_STATE_DOWN;
}

static inline bool node_is_closed(const node_info_t *node)
{
    return node_is_drained(node) || node_is_down(node);
}

/* Suspended jobs do not count. */
static inline bool node_is_busy(const node_info_t *node)
{
    uint32_t base = node->node_state & NODE_STATE_BASE;

    return base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
}

/* An admin's `reboot ASAP` drains without a reason of its own, so the drain is theirs until the
 * reboot is over. Slurm then leaves " : reboot issued" after our reason. A node that registers with
 * too little memory is likewise Slurm's to keep closed. */
static inline bool node_closed_for(const node_info_t *node, const char *reason)
{
    const char *rest = node->reason ? starts_with(node->reason, reason) : NULL;

    return node_is_closed(node) && rest && (!rest[0] || starts_with(rest, " : ")) &&
           !(node->node_state &
             (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED | NODE_STATE_INVALID_REG));
}

/* By an agent, by the head node's work hours or by a hold. */
static inline bool node_closed_by_us(const node_info_t *node)
{
    return node_closed_for(node, AGENT_REASON) || node_closed_for(node, DESKTOPS_REASON) ||
           node_closed_for(node, HOLD_REASON);
}

/* Reads slurm.conf. If that fails it says why on standard error, and gives false or exits. */
bool start_slurm(void);
/* Whether the controller was not reached or did not answer, as opposed to saying no. */
bool is_unanswered(int error);
/* Puts a problem in the answer. Both return false, for the caller to pass on. */
bool fail(json_t *answer, const char *problem, const char *format, ...) PRINTF(3, 4);
bool fail_call(json_t *answer, int error, const char *what);
bool hostlist_has(const char *hostlist, const char *node);

bool serve_hello(json_t *answer, const char *name);
bool serve_node(json_t *answer, const char *node, const char *want, const char *reason,
                const char *report);
bool serve_job(json_t *answer, const char *node, json_t *call);
bool serve_bookings(json_t *answer, const char *node, json_t *bookings);
bool serve_desktops(json_t *answer, json_t *names);
bool serve_rescue(json_t *answer, json_t *unused);

/* Not an error of Slurm's. */
#define NO_ROOM (-2)

/* Both give Slurm's error, or 0. Only an operator can lift the hold that a suspension leaves. */
int requeue(const slurm_job_info_t *record, bool lift_hold);
int find_room(const slurm_job_info_t *record, const char *node);

/* The job's own record among those that Slurm sends for an array or a heterogeneous job. */
uint32_t record_id(const slurm_job_info_t *record);
void view_of(struct job_view *view, const slurm_job_info_t *record, const char *node);
/* The job's comment with this node's note, or without it. */
char *comment_with_note(const slurm_job_info_t *record, const char *node, bool note);
/* The job's comment, telling that it was requeued for want of memory. That stays with the job. */
char *comment_with_shortage(const slurm_job_info_t *record, const char *node);

#define DESKTOP_FEATURE "desktop"
/* The node's features with that one among them. */
char *features_of_desktop(const node_info_t *node);
/* {NAME: {"weight", "features"}} for those desktops of the hostlist that need others than they
 * have.
 */
json_t *desktop_ranks(const node_info_msg_t *nodes, const char *hostlist);
/* Gives them those. */
bool serve_ranks(json_t *answer, json_t *hostlist);

enum standing node_standing(const node_info_t *node);
/* The request has sets of names: "desktops", and "wake" and "sleep". With nobody in the last two
 * the answer's "power" lists the nodes. Else it has "woken", "sent_down", and those that are
 * "kept". */
bool serve_power(json_t *answer, json_t *request);
