/* Drains and opens the node, leaving alone any state whose reason is not ours, and keeps the report
 * in its Comment. */
#include <inttypes.h>

#include "common/slurm/child/child.h"
#include "common/slurm/report.h"

#define BOOT_PATIENCE (5 * MINUTE)

/* The node's record, as it concerns whoever drains with `reason`. */
struct sight {
    const char *name, *reason;
    node_info_msg_t *message;
    const node_info_t *node;
    bool drained, down;
    bool ours; /* closed with `reason`, or with the hold's */
    bool held;
};

/* Slurm marks a node down when it learns of a reboot, and keeps only a reason that is already
 * there. So after a boot our drain stays until slurmd has called in. */
static bool awaits_registration(const node_info_t *node)
{
    usec_t uptime = clock_usec(CLOCK_BOOTTIME);

    return uptime < BOOT_PATIENCE && node->slurmd_start_time != 0 &&
           node->slurmd_start_time < time(NULL) - (time_t)(uptime / SEC) - 1;
}

static void close_sight(struct sight *sight)
{
    free_nodes(&sight->message);
}

static json_t *describe(const struct sight *sight, json_t *orders)
{
    const node_info_t *node = sight->node;
    bool closed = node_is_closed(node);
    AUTO_FREE char *version = text_clean(node->version ? node->version : "");
    AUTO_FREE char *why = text_clean(closed && node->reason ? node->reason : "");
    const char *state = sight->down ? "down" : sight->drained ? "drained" : "up";

    return json_pack("{sb sb ss ss ss sO}", "closed", closed, "ours", sight->ours && !sight->held,
                     "state", state, "reason", why, "version", version, "orders", orders);
}

static bool look(json_t *answer, struct sight *sight)
{
    close_sight(sight);
    int error =
        slurm_outcome(slurm_load_node_single(&sight->message, (char *)sight->name, SHOW_ALL));
    if (error)
        return fail_call(answer, error, "read the node's state");
    if (sight->message->record_count == 0 || !sight->message->node_array[0].name)
        return fail(answer, "node-unknown", "Slurm has no node %s: check node.name", sight->name);

    const node_info_t *node = sight->node = &sight->message->node_array[0];
    json_auto_t *orders = orders_read(node->extra);
    sight->drained = node_is_drained(node);
    sight->down = node_is_down(node);
    sight->ours = node_closed_for(node, sight->reason) || node_closed_for(node, HOLD_REASON);
    sight->held = orders_hold(orders) > time(NULL);
    json_object_set_new(answer, "node", describe(sight, orders));
    return true;
}

/* The reason with which the node should be closed, or NULL if it should be open. The hold counts
 * here, and not only in decide(), as the asker may not know of it yet, or be on its way out. */
static const char *wanted_reason(const struct sight *sight, bool drain, bool superseded)
{
    if (sight->held)
        return HOLD_REASON;
    /* Only the agent knows whether its owner is there. */
    if (superseded)
        return sight->ours ? AGENT_REASON : NULL;
    return drain ? sight->reason : NULL;
}

static bool plan_state(update_node_msg_t *update, const struct sight *sight, const char *reason)
{
    if (node_is_closed(sight->node) && !sight->ours)
        return false;
    if (reason && !(sight->drained && node_closed_for(sight->node, reason))) {
        update->node_state = NODE_STATE_DRAIN;
        update->reason = (char *)reason;
        return true;
    }
    if (reason || !sight->ours || awaits_registration(sight->node))
        return false;
    /* RESUME would also call off a reboot that the admin has ordered. */
    update->node_state = sight->down ? NODE_RESUME : NODE_STATE_UNDRAIN;
    return true;
}

/* The Comment with the report of the request, or NULL if the one there will do. */
static char *plan_comment(const struct sight *sight, const struct report *shown, const char *text)
{
    struct report report;

    report_read(&report, text);
    if (report_same(&report, shown) && imaxabs(report.at - shown->at) < REPORT_EVERY)
        return NULL;
    if (report.tally.last == 0)
        report.tally = shown->tally;
    return report_write(&report, sight->node->comment);
}

bool serve_node(json_t *answer, const char *node, const char *want, const char *reason,
                const char *report)
{
    CLEANUP(close_sight) struct sight sight = {node, reason};
    update_node_msg_t update;
    struct report shown;

    if (!look(answer, &sight))
        return false;
    if (streq(want, "look"))
        return true;

    report_read(&shown, sight.node->comment);
    bool superseded = !streq(reason, AGENT_REASON) && report_is_agents(&shown, time(NULL));
    AUTO_FREE char *comment = report && !superseded ? plan_comment(&sight, &shown, report) : NULL;

    if (superseded)
        json_object_set_new(answer, "superseded", json_true());
    slurm_init_update_node_msg(&update);
    update.node_names = (char *)node;
    update.comment = comment;
    bool moves =
        plan_state(&update, &sight, wanted_reason(&sight, streq(want, "drain"), superseded));
    if (!moves && !comment)
        return true;

    int error = slurm_outcome(slurm_update_node(&update));
    if (error && !moves)
        return fail_call(answer, error, "write the node's comment");
    /* A controller that has not heard from slurmd since its start says this, but undrains. */
    if (error && error != ESLURM_INVALID_NODE_STATE)
        return fail_call(answer, error, update.reason ? "drain the node" : "undrain the node");
    return !moves || look(answer, &sight);
}
