/* What the head node asks about many nodes at once. */
#include "common/slurm/child/child.h"

static json_t *clean_string(const char *text)
{
    AUTO_FREE char *clean = text_clean(text ? text : "");

    return json_string(clean);
}

bool serve_nodes(json_t *answer, json_t *hostlist)
{
    node_info_msg_t *message = NULL;
    int error = slurm_outcome(slurm_load_node(0, &message, SHOW_ALL));

    if (error)
        return fail_call(answer, error, "read the nodes");

    __auto_type wanted = slurm_hostlist_create(json_string_value(hostlist));
    json_t *nodes = json_object();
    for (uint32_t i = 0; i < message->record_count; i++) {
        const node_info_t *node = &message->node_array[i];
        uint32_t base = node->node_state & NODE_STATE_BASE;

        if (node->name && slurm_hostlist_find(wanted, node->name) >= 0)
            json_object_set_new(
                nodes, node->name,
                json_pack("{so so so sb}", "comment", clean_string(node->comment), "extra",
                          clean_string(node->extra), "reason", clean_string(node->reason), "busy",
                          base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED));
    }
    json_object_set_new(answer, "nodes", nodes);
    slurm_hostlist_destroy(wanted);
    slurm_free_node_info_msg(message);
    return true;
}
