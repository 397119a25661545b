/* Drains and opens the node, leaving alone any state whose reason is not ours. */
#include "common/slurm/child/child.h"

#define BOOT_PATIENCE (5 * MINUTE)

struct node_view {
    bool drained, down, foreign, ours, unregistered;
};

/* Slurm marks a node down when it learns of a reboot, and keeps only a reason that is already
 * there. So after a boot our drain stays until slurmd has called in. */
static bool awaits_registration(const node_info_t *node)
{
    usec_t uptime = clock_usec(CLOCK_BOOTTIME);

    return uptime < BOOT_PATIENCE && node->slurmd_start_time != 0 &&
           node->slurmd_start_time < time(NULL) - (time_t)(uptime / SEC) - 1;
}

/* An admin's `reboot ASAP` drains without a reason of its own, so the drain is theirs until the
 * reboot is over. Slurm then leaves " : reboot issued" after our reason. */
static bool is_ours(const node_info_t *node, const char *reason)
{
    const char *rest = node->reason ? starts_with(node->reason, reason) : NULL;

    return rest && (!rest[0] || starts_with(rest, " : ")) &&
           !(node->node_state & (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED));
}

static bool look(json_t *answer, struct node_view *view, const char *name, const char *reason)
{
    node_info_msg_t *message = NULL;
    int error = slurm_outcome(slurm_load_node_single(&message, (char *)name, SHOW_ALL));

    if (error)
        return fail_call(answer, error, "read the node's state");
    if (message->record_count == 0 || !message->node_array[0].name) {
        slurm_free_node_info_msg(message);
        return fail(answer, "node-unknown", "Slurm has no node %s: check node.name", name);
    }

    const node_info_t *node = &message->node_array[0];
    *view = (struct node_view){
        .drained = node->node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL),
        .down = (node->node_state & NODE_STATE_BASE) == NODE_STATE_DOWN,
        .unregistered = awaits_registration(node),
    };
    bool closed = view->drained || view->down;
    view->ours = closed && is_ours(node, reason);
    view->foreign = closed && !view->ours;

    AUTO_FREE char *version = text_clean(node->version ? node->version : "");
    AUTO_FREE char *why = text_clean(closed && node->reason ? node->reason : "");
    json_object_set_new(answer, "node",
                        json_pack("{sb sb ss ss ss}", "closed", closed, "ours", view->ours, "state",
                                  view->down      ? "down"
                                  : view->drained ? "drained"
                                                  : "up",
                                  "reason", why, "version", version));
    slurm_free_node_info_msg(message);
    return true;
}

bool serve_node(json_t *answer, const char *node, const char *want, const char *reason)
{
    struct node_view view = {0};
    update_node_msg_t update;

    if (!look(answer, &view, node, reason))
        return false;

    slurm_init_update_node_msg(&update);
    update.node_names = (char *)node;
    if (streq(want, "drain") && !view.foreign && !view.drained) {
        update.node_state = NODE_STATE_DRAIN;
        update.reason = (char *)reason;
    } else if (streq(want, "open") && view.ours && !view.unregistered) {
        /* RESUME would also call off a reboot that the admin has ordered. */
        update.node_state = view.down ? NODE_RESUME : NODE_STATE_UNDRAIN;
    } else {
        return true;
    }

    int error = slurm_outcome(slurm_update_node(&update));
    /* A controller that has not heard from slurmd since its start says this, but undrains. */
    if (error && error != ESLURM_INVALID_NODE_STATE)
        return fail_call(answer, error, update.reason ? "drain the node" : "undrain the node");
    return look(answer, &view, node, reason);
}
