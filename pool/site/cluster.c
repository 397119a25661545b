#include "pool/site/cluster.h"

#include <ctype.h>
#include <slurm/slurmdb.h>

#include "common/explain.h"
#include "common/settings/ini.h"

/* KEY=VALUE, each up to one of `separators`. */
static json_t *read_pairs(char *text, const char *separators)
{
    json_t *pairs = json_object();

    for (char *value = NULL; (value = strsep(&text, separators));) {
        AUTO_FREE char *key = ini_trim(strsep(&value, "="));
        AUTO_FREE char *bare = ini_trim(value ? value : "");

        if (bare[0] && !streq(bare, "(null)") && !streq(bare, "N/A"))
            json_object_set_new(pairs, key, json_string(bare));
    }
    return pairs;
}

static int load_settings(struct cluster *cluster)
{
    slurm_conf_t *conf = NULL;
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    int error = slurm_outcome(slurm_load_ctl_conf(0, &conf));

    if (error)
        return error;
    FILE *stream = must(open_memstream(&text, &size));
    slurm_print_ctl_conf(stream, conf);
    (void)fclose(stream);
    cluster->settings = read_pairs(text, "\n");
    slurm_free_ctl_conf(conf);
    return 0;
}

static int load_partitions(struct cluster *cluster)
{
    partition_info_msg_t *message = NULL;
    int error = slurm_outcome(slurm_load_partitions(0, &message, SHOW_ALL));

    if (error)
        return error;
    cluster->partitions = json_object();
    for (uint32_t i = 0; i < message->record_count; i++) {
        partition_info_t *partition = &message->partition_array[i];
        AUTO_FREE char *text = NULL;
        size_t size = 0;
        FILE *stream = must(open_memstream(&text, &size));

        slurm_print_partition_info(stream, partition, true);
        (void)fclose(stream);
        json_object_set_new(cluster->partitions, partition->name, read_pairs(text, " \n"));
    }
    slurm_free_partition_info_msg(message);
    return 0;
}

int cluster_load(struct cluster *ret, char **error)
{
    if (!start_slurm())
        return refuse(error, "Slurm's configuration cannot be read");

    int failed = load_settings(ret);
    failed = failed ? failed : load_partitions(ret);
    failed = failed ? failed : slurm_outcome(slurm_load_node(0, &ret->nodes, SHOW_ALL));
    return failed ? refuse(error, "Cannot ask Slurm: %s", slurm_strerror(failed)) : 0;
}

void cluster_done(struct cluster *cluster)
{
    free_nodes(&cluster->nodes);
    json_decref(cluster->settings);
    json_decref(cluster->partitions);
}

const char *cluster_setting(const struct cluster *cluster, const char *key)
{
    return json_text(cluster->settings, key);
}

const char *partition_setting(const struct cluster *cluster, const char *name, const char *key)
{
    return json_text(json_object_get(cluster->partitions, name), key);
}

bool partition_has(const struct cluster *cluster, const char *name, const char *node)
{
    return hostlist_has(partition_setting(cluster, name, "Nodes"), node);
}

static void count_gres(json_t *counts, const char *name, json_int_t count)
{
    json_object_set_new(counts, name, json_integer(json_number_at(counts, name) + count));
}

/* NAME[:TYPE][:no_consume][:COUNT], where the count may end in K, M or G. */
static void read_gres(json_t *counts, char *item)
{
    char *last = strrchr(item, ':'), *unit = NULL;
    json_int_t count = last && isdigit((unsigned char)last[1]) ? strtoll(last + 1, &unit, 10) : 1;

    if (unit && strlen(unit) <= 1) {
        *last = '\0';
        for (const char *units = "GMK", *at = *unit ? strchr(units, *unit) : ""; at && *at; at++)
            count *= 1024;
    } else {
        count = 1;
    }
    count_gres(counts, item, count);
    if (strchr(item, ':'))
        count_gres(counts, strsep(&item, ":"), count);
}

json_t *node_gres(const node_info_t *node)
{
    AUTO_FREE char *text = text_copy(node->gres ? node->gres : "");
    json_t *counts = json_object();
    char *rest = NULL;

    /* The sockets in brackets may hold commas. */
    for (char *open = NULL; (open = strchr(text, '('));)
        memset(open, ',', strcspn(open, ")") + (strchr(open, ')') != NULL));
    for (char *item = strtok_r(text, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
        read_gres(counts, item);
    return counts;
}

int qos_cpus(const char *name, uint64_t *ret)
{
    assoc_mgr_info_request_msg_t request = {.flags = ASSOC_MGR_INFO_FLAG_QOS};
    assoc_mgr_info_msg_t *message = NULL;
    int r = -ENOENT;

    if (slurm_load_assoc_mgr_info(&request, &message) != SLURM_SUCCESS || !message)
        return r;
    if (message->qos_list) {
        __auto_type each = slurm_list_iterator_create(message->qos_list);

        for (const slurmdb_qos_rec_t *qos = NULL; (qos = slurm_list_next(each));)
            if (streq(qos->name, name) && qos->grp_tres_ctld) {
                *ret = qos->grp_tres_ctld[0];
                r = 0;
            }
        slurm_list_iterator_destroy(each);
    }
    slurm_free_assoc_mgr_info_msg(message);
    return r;
}
