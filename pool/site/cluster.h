/* The live cluster, as `generate` and `check` see it. */
#pragma once

#include "common/slurm/child/child.h"
#include "pool/hostlist.h"

struct cluster {
    node_info_msg_t *nodes;
    /* Both in scontrol's words, which change less between releases than libslurm's structs do. */
    json_t *settings;   /* {"PreemptType": "preempt/none", ...} */
    json_t *partitions; /* {"batch": {"Nodes": "node[1-4]", ...}, ...} */
};

#define EACH_NODE(item, cluster)                                                                   \
    for (const node_info_t *item = (cluster)->nodes->node_array;                                   \
         (item) < (cluster)->nodes->node_array + (cluster)->nodes->record_count; (item)++)         \
        if ((item)->name)

int cluster_load(struct cluster *ret, char **error);
void cluster_done(struct cluster *cluster);

/* Both give "" where there is no value. */
const char *cluster_setting(const struct cluster *cluster, const char *key);
const char *partition_setting(const struct cluster *cluster, const char *name, const char *key);
bool partition_has(const struct cluster *cluster, const char *name, const char *node);

/* How many it has of each generic resource, under NAME and under NAME:TYPE. */
json_t *node_gres(const node_info_t *node);
/* The CPUs that a QOS allows to all of its jobs together. -ENOENT: there is no such QOS. */
int qos_cpus(const char *name, uint64_t *ret);
