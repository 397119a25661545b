#include "pool/commands/selection.h"

#include "common/command/output.h"
#include "pool/hostlist.h"

int slurm_failure(int error, const char *what)
{
    bool denied = error == ESLURM_USER_ID_MISSING || error == ESLURM_ACCESS_DENIED;
    const char *advice = denied                 ? "; that takes root, or an admin of Slurm"
                         : is_unanswered(error) ? "; try \"scontrol ping\""
                                                : "";

    return failure("cannot %s: %s%s", what, slurm_strerror(error), advice);
}

static int compare_nodes(const void *a, const void *b)
{
    return strverscmp((*(const node_info_t *const *)a)->name,
                      (*(const node_info_t *const *)b)->name);
}

/* The node's place in the selection, or -1. */
static ptrdiff_t place_of(const struct selection *selection, char *name)
{
    const node_info_t *wanted = &(node_info_t){.name = name};
    const node_info_t **found =
        bsearch(&wanted, selection->nodes, selection->count, sizeof(void *), compare_nodes);

    return found ? found - selection->nodes : -1;
}

static void free_partitions(partition_info_msg_t **partitions)
{
    slurm_free_partition_info_msg(*partitions);
}

static int choose_partition(const struct selection *selection, const char *name, bool *chosen)
{
    CLEANUP(free_partitions) partition_info_msg_t *partitions = NULL;
    int error = slurm_outcome(slurm_load_partitions(0, &partitions, SHOW_ALL));

    if (error)
        return slurm_failure(error, "read the partitions");
    for (uint32_t i = 0; i < partitions->record_count; i++) {
        const partition_info_t *partition = &partitions->partition_array[i];
        CLEANUP(hosts_done) struct hosts hosts = {0};

        if (!streq(partition->name, name))
            continue;
        if (!partition->nodes || hosts_parse(partition->nodes, &hosts, NULL) < 0)
            return failure("the partition %s has no nodes", name);
        for (size_t j = 0; j < selection->count; j++)
            chosen[j] |= hosts_have(&hosts, selection->nodes[j]->name);
        return EXIT_SUCCESS;
    }
    return failure("Slurm has no node or partition %s; \"sinfo\" lists them", name);
}

static int narrow(struct selection *selection, const struct hosts *hosts)
{
    AUTO_FREE bool *chosen = must(calloc(selection->count + 1, sizeof(bool)));
    size_t count = 0;

    STRV_FOREACH (name, hosts->names) {
        ptrdiff_t place = place_of(selection, *name);

        if (place >= 0)
            chosen[place] = true;
        else if (choose_partition(selection, *name, chosen) != EXIT_SUCCESS)
            return EXIT_FAILURE;
    }
    for (size_t i = 0; i < selection->count; i++)
        if (chosen[i])
            selection->nodes[count++] = selection->nodes[i];
    selection->count = count;
    return EXIT_SUCCESS;
}

int selection_load(struct selection *selection, const char *named)
{
    CLEANUP(hosts_done) struct hosts hosts = {0};
    AUTO_FREE char *fault = NULL;

    if (named && hosts_parse(named, &hosts, &fault) < 0)
        return usage_error("%s", fault);

    int error = slurm_outcome(slurm_load_node(0, &selection->message, SHOW_ALL));
    if (error)
        return slurm_failure(error, "read the nodes");
    selection->nodes = must(calloc(selection->message->record_count + 1, sizeof(void *)));
    for (uint32_t i = 0; i < selection->message->record_count; i++)
        if (selection->message->node_array[i].name)
            selection->nodes[selection->count++] = &selection->message->node_array[i];
    qsort(selection->nodes, selection->count, sizeof(void *), compare_nodes);
    return named ? narrow(selection, &hosts) : EXIT_SUCCESS;
}

void selection_done(struct selection *selection)
{
    free_nodes(&selection->message);
    free(selection->nodes);
    *selection = (struct selection){0};
}
