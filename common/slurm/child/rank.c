/* The feature and the weight that mark a desktop, and make Slurm fill it last. */
#include <sys/param.h>

#include "common/slurm/child/child.h"

static bool has_feature(const node_info_t *node)
{
    AUTO_FREE char *all = text_format(",%s,", node->features ? node->features : "");

    return strstr(all, "," DESKTOP_FEATURE ",");
}

char *features_of_desktop(const node_info_t *node)
{
    if (!node->features || !node->features[0])
        return text_copy(DESKTOP_FEATURE);
    return text_format("%s%s", node->features, has_feature(node) ? "" : "," DESKTOP_FEATURE);
}

json_t *desktop_ranks(const node_info_msg_t *nodes, const char *hostlist)
{
    const node_info_t *end = nodes->node_array + nodes->record_count;
    __auto_type desktops = slurm_hostlist_create(hostlist);
    json_t *ranks = json_object();
    json_int_t least = 0;

    for (const node_info_t *node = nodes->node_array; node < end; node++)
        if (node->name && slurm_hostlist_find(desktops, node->name) < 0)
            least = MAX(least, (json_int_t)node->weight + 1);
    for (const node_info_t *node = nodes->node_array; node < end; node++) {
        if (!node->name || slurm_hostlist_find(desktops, node->name) < 0)
            continue;
        /* Added to its own, which keeps the desktops' order among themselves. */
        json_int_t weight = MIN(node->weight + (node->weight < least ? least : 0), NO_VAL - 1);
        AUTO_FREE char *features = features_of_desktop(node);

        if (weight != node->weight || !has_feature(node))
            json_object_set_new(ranks, node->name,
                                json_pack("{sI ss}", "weight", weight, "features", features));
    }
    slurm_hostlist_destroy(desktops);
    return ranks;
}

bool serve_ranks(json_t *answer, json_t *hostlist)
{
    node_info_msg_t *nodes = NULL;
    int error = slurm_outcome(slurm_load_node(0, &nodes, SHOW_ALL));
    json_auto_t *ranks = error ? NULL : desktop_ranks(nodes, json_string_value(hostlist));
    const char *name = NULL;
    json_t *rank = NULL;

    free_nodes(&nodes);
    json_object_foreach (ranks, name, rank) {
        update_node_msg_t update;

        slurm_init_update_node_msg(&update);
        update.node_names = (char *)name;
        update.weight = (uint32_t)json_number_at(rank, "weight");
        update.features = (char *)json_text(rank, "features");
        error = error ? error : slurm_outcome(slurm_update_node(&update));
    }
    return error ? fail_call(answer, error, "give the desktops their feature and weight") : true;
}
