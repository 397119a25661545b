#include "pool/cluster.h"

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

/* The node's place in the cluster, or -1. */
static ptrdiff_t place_of(const struct cluster *cluster, char *name)
{
    const node_info_t *wanted = &(node_info_t){.name = name};
    const node_info_t **found =
        bsearch(&wanted, cluster->nodes, cluster->count, sizeof(void *), compare_nodes);

    return found ? found - cluster->nodes : -1;
}

static void free_partitions(partition_info_msg_t **partitions)
{
    slurm_free_partition_info_msg(*partitions);
}

static int choose_partition(const struct cluster *cluster, const char *name, bool *chosen)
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
        for (size_t j = 0; j < cluster->count; j++)
            chosen[j] |= hosts_have(&hosts, cluster->nodes[j]->name);
        return EXIT_SUCCESS;
    }
    return failure("Slurm has no node or partition %s; \"sinfo\" lists them", name);
}

static int narrow(struct cluster *cluster, const struct hosts *hosts)
{
    AUTO_FREE bool *chosen = must(calloc(cluster->count + 1, sizeof(bool)));
    size_t count = 0;

    STRV_FOREACH (name, hosts->names) {
        ptrdiff_t place = place_of(cluster, *name);

        if (place >= 0)
            chosen[place] = true;
        else if (choose_partition(cluster, *name, chosen) != EXIT_SUCCESS)
            return EXIT_FAILURE;
    }
    for (size_t i = 0; i < cluster->count; i++)
        if (chosen[i])
            cluster->nodes[count++] = cluster->nodes[i];
    cluster->count = count;
    return EXIT_SUCCESS;
}

int cluster_load(struct cluster *cluster, const char *selection)
{
    CLEANUP(hosts_done) struct hosts hosts = {0};
    AUTO_FREE char *fault = NULL;

    if (selection && hosts_parse(selection, &hosts, &fault) < 0)
        return usage_error("%s", fault);

    int error = slurm_outcome(slurm_load_node(0, &cluster->message, SHOW_ALL));
    if (error)
        return slurm_failure(error, "read the nodes");
    cluster->nodes = must(calloc(cluster->message->record_count + 1, sizeof(void *)));
    for (uint32_t i = 0; i < cluster->message->record_count; i++)
        if (cluster->message->node_array[i].name)
            cluster->nodes[cluster->count++] = &cluster->message->node_array[i];
    qsort(cluster->nodes, cluster->count, sizeof(void *), compare_nodes);
    return selection ? narrow(cluster, &hosts) : EXIT_SUCCESS;
}

void cluster_done(struct cluster *cluster)
{
    free_nodes(&cluster->message);
    free(cluster->nodes);
    *cluster = (struct cluster){0};
}
