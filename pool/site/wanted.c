#include "pool/site/wanted.h"

#include <grp.h>
#include <pwd.h>
#include <sys/param.h>

#include "common/explain.h"
#include "pool/desktops/section.h"
#include "pool/group/section.h"
#include "pool/margin/section.h"
#include "pool/route/section.h"
#include "pool/site/filter.h"

static void put(json_t *line, const char *key, const char *format, ...) PRINTF(3, 4);

static void put(json_t *line, const char *key, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    json_object_set_new(line, key, json_vsprintf(format, args));
    va_end(args);
}

static json_t *add_partition(struct wanted *wanted, const char *name, const char *nodes)
{
    json_t *line = json_pack("{ss}", "Nodes", nodes);

    json_object_set_new(wanted->partitions, name, line);
    return line;
}

/* `met`: the live value serves. If it is not ours, it is the site's, and stays out of the fragment.
 */
static void want(struct wanted *wanted, const char *key, bool met, const char *value,
                 const char *why)
{
    const char *live = cluster_setting(&wanted->cluster, key);
    AUTO_FREE char *without_unit = must(strndup(live, strcspn(live, " ")));

    if (!met || streq(without_unit, value))
        json_object_set_new(wanted->settings, key,
                            json_pack("{ss sb ss}", "value", value, "met", met, "why", why));
}

static void want_word(struct wanted *wanted, const char *key, const char *word, const char *why)
{
    const char *live = cluster_setting(&wanted->cluster, key);
    bool empty = !live[0] || strcasecmp(live, "none") == 0;
    AUTO_FREE char *value = empty ? text_copy(word) : text_format("%s,%s", live, word);
    AUTO_FREE char *plugin = text_format("job_submit/%s", word);
    bool met = list_has(live, word) || list_has(live, plugin);

    want(wanted, key, met, met ? live : value, why);
}

static int require_nodes(const struct wanted *wanted, const struct section *section,
                         const struct hosts *hosts, char **error)
{
    json_auto_t *known = json_object();

    EACH_NODE (node, &wanted->cluster)
        json_object_set_new(known, node->name, json_true());
    STRV_FOREACH (name, hosts->names)
        if (!json_object_get(known, *name))
            return refuse(error, "[%s %s]: Slurm has no node %s", section->kind->name,
                          section->label, *name);
    return 0;
}

/* Slurm admits only Unix groups to a partition, so a user needs a group of their own. */
static int allow_groups(json_t *line, const struct section *section, char **error)
{
    const struct group_section *group = section->values;
    AUTO_FREE char *list = NULL;

    STRV_FOREACH (member, group->members) {
        const char *name = *member + (**member == '@');
        const struct passwd *user = getpwnam(name);
        const struct group *entry = getgrnam(name);

        if (**member == '@' && !entry)
            return refuse(error, "[group %s]: there is no Unix group %s", section->label, name);
        if (**member != '@' && !(user && entry && user->pw_gid == entry->gr_gid))
            return refuse(error,
                          "[group %s]: %s is not a user with a Unix group of the same name; Slurm "
                          "admits only groups, so name one, such as @%s",
                          section->label, name, section->label);
        text_append(&list, "%s%s", list ? "," : "", name);
    }
    put(line, "AllowGroups", "%s", list);
    return 0;
}

static int want_preemption(struct wanted *wanted, char **error)
{
    const char *type = cluster_setting(&wanted->cluster, "PreemptType");
    const char *mode = cluster_setting(&wanted->cluster, "PreemptMode");

    if (streq(type, "preempt/qos"))
        return refuse(error, "[group] needs PreemptType=preempt/partition_prio, which would end "
                             "this cluster's preemption by QOS; take that out of slurm.conf first");
    want(wanted, "PreemptType", streq(type, "preempt/partition_prio"), "preempt/partition_prio",
         "a group takes its nodes back by preemption");
    want(wanted, "PreemptMode", !streq(mode, "OFF"), "REQUEUE",
         "preemption needs a mode, which partitions with none of their own inherit");
    return 0;
}

static int want_groups(struct wanted *wanted, char **error)
{
    AUTO_FREE char *all = NULL;

    CONF_FOREACH (section, &wanted->conf, &group_kind) {
        const struct group_section *group = section->values;
        json_t *line = add_partition(wanted, section->label, group->nodes.ranged);

        if (require_nodes(wanted, section, &group->nodes, error) < 0 ||
            allow_groups(line, section, error) < 0)
            return -EINVAL;
        put(line, "PriorityTier", "%d", GROUP_TIER);
        put(line, "PreemptMode", "OFF");
        if (group->cores) {
            put(line, "QoS", "%s", section->label);
            want_word(wanted, "AccountingStorageEnforce", "limits",
                      "a group's cores are a limit of its QOS");
        }
        text_append(&all, "%s,", group->nodes.ranged);
    }
    if (!all)
        return 0;

    AUTO_FREE char *nodes = hosts_ranged(all);
    json_t *line = add_partition(wanted, SCAVENGE, nodes);
    put(line, "PriorityTier", "1");
    put(line, "PreemptMode", "REQUEUE");
    return want_preemption(wanted, error);
}

/* Small jobs get the part of the memory that their cores are of the node. */
static void limit_memory(const struct cluster *cluster, json_t *line, const char *gpu)
{
    uint64_t share = UINT64_MAX;

    if (!strcasestr(cluster_setting(cluster, "SelectTypeParameters"), "_MEMORY"))
        return;
    EACH_NODE (node, cluster)
        if (partition_has(cluster, gpu, node->name))
            share = MIN(share, (node->real_memory - node->mem_spec_limit) / MAX(node->cpus, 1));
    put(line, "MaxMemPerCPU", "%llu", (unsigned long long)share);
}

static int want_spare_cores(struct wanted *wanted, const struct route_section *route,
                            const char *asked, char **error)
{
    static const char *const inherited[] = {
        "MaxTime",  "DefaultTime", "AllowGroups", "AllowAccounts", "DenyAccounts",
        "AllowQos", "DenyQos",     "QoS",         "DefMemPerCPU",  "DefMemPerNode",
    };
    const struct cluster *cluster = &wanted->cluster;
    const char *name = json_text(route->small, asked), *gpu = json_text(route->gpu, asked);

    if (json_object_get(wanted->partitions, name))
        return refuse(error, "[route]: %s is given twice; each needs a name of its own", name);
    if (!partition_setting(cluster, gpu, "Nodes")[0])
        return refuse(error, "[route]: the partition %s has no nodes", gpu);
    EACH_NODE (node, cluster)
        if (node->cpus <= route->small_cpus && partition_has(cluster, gpu, node->name))
            return refuse(error, "[route]: small_cpus leaves GPU jobs none of the %u CPUs of %s",
                          node->cpus, node->name);

    json_t *line = add_partition(wanted, name, partition_setting(cluster, gpu, "Nodes"));
    put(line, "MaxCPUsPerNode", "%u", route->small_cpus);
    /* In the same tier, a waiting small job would keep the scheduler from the GPU jobs behind it.
     */
    put(line, "PriorityTier", "0");
    put(line, "PreemptMode", "OFF");
    limit_memory(cluster, line, gpu);
    for (size_t i = 0; i < LENGTH(inherited); i++) {
        const char *value = partition_setting(cluster, asked, inherited[i]);

        if (value[0] && !list_has("ALL,NONE,UNLIMITED", value))
            put(line, inherited[i], "%s", value);
    }
    return 0;
}

static int want_routes(struct wanted *wanted, char **error)
{
    const struct route_section *route = route_section_of(&wanted->conf);
    const char *asked = NULL;
    json_t *given = NULL;

    if (!route)
        return 0;
    json_object_foreach (route->gpu, asked, given) {
        const char *names[] = {json_string_value(given), asked};

        for (size_t i = 0; i < LENGTH(names); i++)
            if (!json_object_get(wanted->cluster.partitions, names[i]) &&
                !(i > 0 && json_object_get(wanted->partitions, asked)))
                return refuse(error, "[route]: Slurm has no partition %s", names[i]);
    }
    json_object_foreach (route->small, asked, given)
        if (want_spare_cores(wanted, route, asked, error) < 0)
            return -EINVAL;
    return 0;
}

static int want_power_saving(struct wanted *wanted, char **error)
{
    const struct cluster *cluster = &wanted->cluster;
    bool can_suspend = cluster_setting(cluster, "SuspendProgram")[0];
    AUTO_FREE char *wake = installed_path("slurm-yield-wake");

    if (!conf_next(&wanted->conf, &margin_kind, NULL))
        return 0;
    CONF_FOREACH (section, &wanted->conf, &margin_kind)
        if (!json_object_get(cluster->partitions, section->label) &&
            !json_object_get(wanted->partitions, section->label))
            return refuse(error, "[margin]: Slurm has no partition %s", section->label);
    want(wanted, "ResumeProgram", cluster_setting(cluster, "ResumeProgram")[0], wake,
         "a margin wakes nodes");
    want(wanted, "SuspendProgram", can_suspend, "",
         "a margin powers nodes down, in the site's way");
    want(wanted, "SuspendTime",
         strtoll(cluster_setting(cluster, "SuspendTime"), NULL, 10) >= (long long)(30 * DAY / SEC),
         "31536000", "power saving must be on, with Slurm's own timer out of the way");
    json_object_set_new(json_object_get(wanted->settings, "SuspendTime"), "premature",
                        json_boolean(!can_suspend));
    return 0;
}

static int want_filter(struct wanted *wanted, char **error)
{
    const struct conf *conf = &wanted->conf;

    CONF_FOREACH (section, conf, &desktops_kind) {
        const struct desktops_section *desktops = section->values;

        if (require_nodes(wanted, section, &desktops->nodes, error) < 0)
            return -EINVAL;
    }
    if (!route_section_of(conf) && !conf_next(conf, &group_kind, NULL) &&
        !conf_next(conf, &desktops_kind, NULL))
        return 0;
    want_word(wanted, "JobSubmitPlugins", "lua", "job_submit.lua routes the jobs");
    return filter_text(&wanted->filter, conf, &wanted->cluster, error);
}

int wanted_load(struct wanted *wanted, const char *path, char **error)
{
    *wanted = (struct wanted){.settings = json_object(), .partitions = json_object()};

    int r = conf_read(&wanted->conf, path ? path : POOL_CONF, error);
    r = r < 0 ? r : cluster_load(&wanted->cluster, error);
    r = r < 0 ? r : want_groups(wanted, error);
    r = r < 0 ? r : want_routes(wanted, error);
    r = r < 0 ? r : want_power_saving(wanted, error);
    return r < 0 ? r : want_filter(wanted, error);
}

void wanted_done(struct wanted *wanted)
{
    conf_done(&wanted->conf);
    cluster_done(&wanted->cluster);
    json_decref(wanted->settings);
    json_decref(wanted->partitions);
    free(wanted->filter);
}
