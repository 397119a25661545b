/* Reads and changes Slurm's power-saving states, for [margin]. */
#include "common/slurm/child/child.h"
#include "common/slurm/report.h"

#define GOING_DOWN (NODE_STATE_POWER_DOWN | NODE_STATE_POWERING_DOWN)
#define COMING_UP (NODE_STATE_POWER_UP | NODE_STATE_POWERING_UP)
#define REBOOTING (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED)

/* An agent drains its node as the machine goes down, even when we sent it there. */
static bool was_put_to_sleep(const node_info_t *node)
{
    struct report report;

    return (node->node_state & (NODE_STATE_POWERED_DOWN | GOING_DOWN | COMING_UP)) &&
           report_read(&report, node->comment) && report.may_sleep;
}

enum standing node_standing(const node_info_t *node)
{
    uint32_t state = node->node_state, base = state & NODE_STATE_BASE;
    const char *reason = node->reason ? node->reason : "";
    bool closed = base == NODE_STATE_DOWN || (state & NODE_STATE_DRAIN);
    bool dormant = base != NODE_STATE_DOWN && streq(reason, AGENT_REASON) && was_put_to_sleep(node);

    if (closed && !dormant && starts_with(reason, AGENT_REASON))
        return STANDING_OWNER;
    if (base == NODE_STATE_DOWN || (state & (NODE_STATE_FAIL | NODE_STATE_INVALID_REG)))
        return STANDING_BROKEN;
    if ((closed && !dormant) || base == NODE_STATE_FUTURE ||
        (state & (NODE_STATE_RES | NODE_STATE_MAINT | REBOOTING)))
        return STANDING_HELD;
    if (base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || (state & NODE_STATE_COMPLETING))
        return STANDING_BUSY;
    if (state & GOING_DOWN)
        return STANDING_DOZING;
    /* After a restart the controller has not heard from a node for a moment. */
    if ((state & COMING_UP) || (base == NODE_STATE_UNKNOWN && !(state & NODE_STATE_POWERED_DOWN)))
        return STANDING_WAKING;
    if (state & NODE_STATE_POWERED_DOWN)
        return STANDING_ASLEEP;
    return state & NODE_STATE_NO_RESPOND ? STANDING_BROKEN : STANDING_FREE;
}

static bool may_sleep(const node_info_t *node, json_t *desktops)
{
    struct report report;

    if (node_standing(node) != STANDING_FREE || (node->node_state & NODE_STATE_PLANNED))
        return false;
    if (report_read(&report, node->comment))
        return report.may_sleep && report_is_alive(&report, time(NULL)) &&
               streq(report.state, "lending");
    return !json_object_get(desktops, node->name);
}

/* A node with only suspended jobs looks idle. And an order to power down overrides the site's
 * SuspendExcNodes and SuspendExcParts. */
static int find_exempt(char **nodes, char **partitions)
{
    job_info_msg_t *jobs = NULL;
    slurm_conf_t *conf = NULL;
    int error = slurm_outcome(slurm_load_ctl_conf(0, &conf));

    error = error ? error : slurm_outcome(slurm_load_jobs(0, &jobs, SHOW_ALL));
    if (!error) {
        text_replace(partitions, conf->suspend_exc_parts);
        text_append(nodes, "%s", conf->suspend_exc_nodes ? conf->suspend_exc_nodes : "");
        /* NODES:COUNT exempts so many of them; here it exempts them all. */
        for (char *count = *nodes; (count = strchr(count, ':'));)
            memset(count, ',', 1 + strspn(count + 1, "0123456789"));
        for (uint32_t i = 0; i < jobs->record_count; i++)
            if ((jobs->job_array[i].job_state & JOB_STATE_BASE) == JOB_SUSPENDED)
                text_append(nodes, ",%s", jobs->job_array[i].nodes);
    }
    free_jobs(&jobs);
    slurm_free_ctl_conf(conf);
    return error;
}

static bool is_in_any(const node_info_t *node, const char *partitions)
{
    AUTO_FREE char *own = text_copy(node->partitions ? node->partitions : "");
    char *rest = NULL;

    for (char *name = strtok_r(own, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (list_has_exactly(partitions, name))
            return true;
    return false;
}

static int load_nodes(node_info_msg_t **ret)
{
    partition_info_msg_t *partitions = NULL;
    int error = slurm_outcome(slurm_load_partitions(0, &partitions, SHOW_ALL));

    error = error ? error : slurm_outcome(slurm_load_node(0, ret, SHOW_ALL));
    if (!error)
        slurm_populate_node_partitions(*ret, partitions);
    slurm_free_partition_info_msg(partitions);
    return error;
}

static int order(const char *hostlist, uint32_t state)
{
    update_node_msg_t update;

    slurm_init_update_node_msg(&update);
    update.node_names = (char *)hostlist;
    update.node_state = state;
    return hostlist ? slurm_outcome(slurm_update_node(&update)) : 0;
}

/* The plan is seconds old, and Slurm lifts any drain as it powers a node down: so look again. */
static int obey(json_t *answer, json_t *request)
{
    json_t *wake = json_object_get(request, "wake"), *sleep = json_object_get(request, "sleep");
    AUTO_FREE char *exempt = NULL, *exempt_partitions = NULL, *up = NULL, *down = NULL;
    node_info_msg_t *nodes = NULL;
    json_t *kept = json_array();
    int error = json_object_size(sleep) ? find_exempt(&exempt, &exempt_partitions) : 0;

    json_object_set_new(answer, "kept", kept);
    error = error ? error : load_nodes(&nodes);
    for (uint32_t i = 0; !error && i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];

        if (json_object_get(wake, node->name) && node_standing(node) == STANDING_ASLEEP &&
            !node_is_drained(node))
            text_append(&up, "%s%s", up ? "," : "", node->name);
        if (!exempt || !json_object_get(sleep, node->name))
            continue;
        if (hostlist_has(exempt, node->name) || is_in_any(node, exempt_partitions))
            json_array_append_new(kept, json_string(node->name));
        else if (may_sleep(node, json_object_get(request, "desktops")))
            text_append(&down, "%s%s", down ? "," : "", node->name);
    }
    error = error ? error : order(down, NODE_STATE_POWER_DOWN);
    error = error ? error : order(up, NODE_STATE_POWER_UP);
    if (!error)
        json_object_update_new(answer, json_pack("{ss* ss*}", "woken", up, "sent_down", down));
    free_nodes(&nodes);
    return error;
}

/* When a node comes up Slurm wipes its reason, and the agent would take the drain for an admin's.
 * Without the drain, Slurm can also wake the desktop for a job. */
static int open_sleepers(const node_info_msg_t *nodes)
{
    AUTO_FREE char *drained = NULL;

    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];

        if (node->name && node_is_drained(node) && node_standing(node) == STANDING_ASLEEP)
            text_append(&drained, "%s%s", drained ? "," : "", node->name);
    }
    return order(drained, NODE_STATE_UNDRAIN);
}

bool serve_power(json_t *answer, json_t *request)
{
    bool orders = json_object_size(json_object_get(request, "wake")) > 0 ||
                  json_object_size(json_object_get(request, "sleep")) > 0;
    node_info_msg_t *nodes = NULL;
    int error = orders ? obey(answer, request) : load_nodes(&nodes);

    if (orders)
        return !error || fail_call(answer, error, "power nodes up or down (see syield-pool check)");
    if (error)
        return fail_call(answer, error, "read the nodes");

    json_t *list = json_array();
    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];

        if (node->name && node->partitions)
            json_array_append_new(
                list,
                json_pack("{ss ss si sb sI sI}", "name", node->name, "partitions", node->partitions,
                          "standing", node_standing(node), "may_sleep",
                          may_sleep(node, json_object_get(request, "desktops")), "weight",
                          (json_int_t)node->weight, "last_busy", (json_int_t)node->last_busy));
    }
    json_object_set_new(answer, "power", list);
    error = open_sleepers(nodes);
    free_nodes(&nodes);
    return !error || fail_call(answer, error, "undrain the desktops that are asleep");
}
