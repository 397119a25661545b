#include <libgen.h>

#include "common/command/output.h"
#include "pool/commands/commands.h"
#include "pool/desktops/section.h"
#include "pool/group/section.h"
#include "pool/margin/section.h"
#include "pool/route/section.h"
#include "pool/site/files.h"
#include "pool/site/wanted.h"

#define INCLUDE "generate again, include " FRAGMENT_FILE " in slurm.conf, and restart slurmctld"

struct inspection {
    const struct wanted *wanted;
    const struct cluster *cluster;
    unsigned differences;
};

static void differs(struct inspection *inspection, const char *remedy, const char *format, ...)
    PRINTF(3, 4);

static void differs(struct inspection *inspection, const char *remedy, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    AUTO_FREE char *what = clean_format(format, args);
    va_end(args);
    say(RED, "%s.", what);
    say(NULL, "  To mend it: %s.", remedy);
    inspection->differences++;
}

static const char *or_unset(const char *value)
{
    return value[0] ? value : "not set";
}

static void check_settings(struct inspection *inspection)
{
    const char *key = NULL;
    json_t *entry = NULL;

    json_object_foreach (inspection->wanted->settings, key, entry) {
        const char *value = json_text(entry, "value");
        AUTO_FREE char *remedy = text_format("put %s=%s in slurm.conf, and restart slurmctld", key,
                                             value[0] ? value : "YOURS");

        if (!json_flag(entry, "met"))
            differs(inspection, remedy, "%s is %s, but %s", key,
                    or_unset(cluster_setting(inspection->cluster, key)), json_text(entry, "why"));
    }
}

static void check_partition(struct inspection *inspection, const char *name, json_t *line)
{
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach (line, key, value) {
        const char *live = partition_setting(inspection->cluster, name, key);
        const char *meant = json_string_value(value);
        bool nodes = streq(key, "Nodes");
        AUTO_FREE char *a = nodes ? hosts_ranged(live) : text_copy(live);
        AUTO_FREE char *b = nodes ? hosts_ranged(meant) : text_copy(meant);

        if (!streq(a, b))
            differs(inspection, INCLUDE, "In the partition %s, %s is %s and should be %s", name,
                    key, or_unset(live), meant);
    }
}

static void check_partitions(struct inspection *inspection)
{
    const char *name = NULL;
    json_t *line = NULL;

    json_object_foreach (inspection->wanted->partitions, name, line)
        if (json_object_get(inspection->cluster->partitions, name))
            check_partition(inspection, name, line);
        else
            differs(inspection, INCLUDE, "The partition %s is missing", name);
}

static long tier_of(const struct cluster *cluster, const char *partition)
{
    return strtol(partition_setting(cluster, partition, "PriorityTier"), NULL, 10);
}

/* The site's other partitions on a group's nodes. */
static void check_rivals(struct inspection *inspection, const struct section *section)
{
    const struct group_section *group = section->values;
    const struct cluster *cluster = inspection->cluster;
    const char *name = NULL;
    json_t *line = NULL;

    json_object_foreach (cluster->partitions, name, line) {
        char *const *node = group->nodes.names;

        while (*node && !partition_has(cluster, name, *node))
            node++;
        if (!*node || json_object_get(inspection->wanted->partitions, name))
            continue;
        if (tier_of(cluster, name) >= GROUP_TIER || streq(json_text(line, "PreemptMode"), "OFF"))
            differs(inspection,
                    "take the group's nodes out of that partition, or let it be preempted",
                    "%s cannot take %s back from jobs in the partition %s", section->label, *node,
                    name);
        else
            say(YELLOW, "Note: %s also preempts jobs in %s, even those that cannot be requeued.",
                section->label, name);
    }
}

static void check_groups(struct inspection *inspection)
{
    CONF_FOREACH (section, &inspection->wanted->conf, &group_kind) {
        const struct group_section *group = section->values;
        uint64_t cpus = 0;

        if (group->cores && (qos_cpus(section->label, &cpus) < 0 || cpus != group->cores))
            differs(inspection, "generate again, and run " QOS_FILE ", which needs slurmdbd",
                    "There is no QOS %s with GrpTRES=cpu=%u", section->label, group->cores);
        check_rivals(inspection, section);
    }
}

static void check_margins(struct inspection *inspection)
{
    CONF_FOREACH (section, &inspection->wanted->conf, &margin_kind) {
        const struct margin_section *margin = section->values;
        const char *total = partition_setting(inspection->cluster, section->label, "TotalNodes");

        if (total[0] && strtoul(total, NULL, 10) < margin->idle.least)
            differs(inspection, "lower idle in pool.conf",
                    "The partition %s has only %s of the %u nodes that it is to keep idle",
                    section->label, total, margin->idle.least);
    }
}

static void check_preference(struct inspection *inspection, const char *feature)
{
    const struct cluster *cluster = inspection->cluster;
    bool found = false;

    if (!feature)
        return;
    EACH_NODE (node, cluster)
        found = found || list_has_exactly(node->features, feature);
    if (!found)
        differs(inspection, "add it to Features in slurm.conf, restart, and generate again",
                "No node has the feature %s", feature);
    if (!streq(cluster_setting(cluster, "SchedulerType"), "sched/backfill"))
        differs(inspection, "set SchedulerType=sched/backfill",
                "Jobs that prefer %s nodes fall back to others only through backfill", feature);
}

static void check_route(struct inspection *inspection)
{
    const struct route_section *route = route_section_of(&inspection->wanted->conf);
    const char *asked = NULL;
    json_t *given = NULL;

    if (!route)
        return;
    check_preference(inspection, route->batch_prefers);
    check_preference(inspection, route->interactive_prefers);
    json_object_foreach (route->small, asked, given)
        if (tier_of(inspection->cluster, json_text(route->gpu, asked)) == 0)
            differs(inspection, "give it a PriorityTier of 1 or more",
                    "Jobs in the partition %s wait behind small jobs",
                    json_text(route->gpu, asked));
    if (json_object_size(route->small) > 1)
        say(YELLOW, "Note: each partition for small jobs takes up to %u CPUs of a node by itself.",
            route->small_cpus);
}

static void check_desktops(struct inspection *inspection)
{
    AUTO_FREE char *desktops = desktops_hostlist(&inspection->wanted->conf);
    json_auto_t *ranks = desktop_ranks(inspection->cluster->nodes, desktops);
    AUTO_FREE char *names = NULL;
    const char *node = NULL;
    json_t *rank = NULL;

    json_object_foreach (ranks, node, rank)
        text_append(&names, "%s,", node);

    AUTO_FREE char *nodes = hosts_ranged(names);
    if (names)
        differs(inspection, "start syield-pool run, or copy the values from " FRAGMENT_FILE,
                "The feature " DESKTOP_FEATURE ", or a weight above the dedicated nodes', is "
                "missing on %s",
                nodes);
}

/* The file that holds our filter: job_submit.lua itself, or one that it loads. */
static char *find_filter(const char *first)
{
    AUTO_FREE char *text = file_text(first);
    char *rest = text;

    if (file_authorship(first) == FILE_EDITED || !text || strstr(text, "\nlocal site = "))
        return text ? text_copy(first) : NULL;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        const char *quoted = starts_with(line + strspn(line, " \t"), "dofile(\"");
        AUTO_FREE char *path = quoted ? must(strndup(quoted, strcspn(quoted, "\""))) : NULL;
        enum authorship authorship = path ? file_authorship(path) : FILE_MISSING;

        if (authorship == FILE_OURS || authorship == FILE_EDITED)
            return text_copy(path);
    }
    return NULL;
}

static void check_filter(struct inspection *inspection)
{
    AUTO_FREE char *conf = text_copy(cluster_setting(inspection->cluster, "SLURM_CONF"));
    AUTO_FREE char *first = text_format("%s/" FILTER_FILE, dirname(conf));
    AUTO_FREE char *path = find_filter(first);
    AUTO_FREE char *text = path ? file_text(path) : NULL;
    const char *meant = inspection->wanted->filter;

    if (!meant && text)
        differs(inspection, "take it out", "%s routes jobs, which pool.conf does not ask for",
                path);
    else if (meant && !text)
        differs(inspection, "generate it, and put it there or chain it as generate says",
                "%s does not hold or load the filter", first);
    else if (meant && !strstr(text, meant))
        differs(inspection, "generate it again, and touch " FILTER_FILE,
                "%s no longer matches pool.conf, the nodes or the users", path);
}

int command_check(const struct options *options)
{
    CLEANUP(wanted_done) struct wanted wanted = {0};
    struct inspection inspection = {&wanted, &wanted.cluster};
    AUTO_FREE char *error = NULL;

    if (wanted_load(&wanted, options->values[OPTION_CONFIG], &error) < 0)
        return failure("%s", error);
    check_settings(&inspection);
    check_partitions(&inspection);
    check_groups(&inspection);
    check_margins(&inspection);
    check_route(&inspection);
    check_desktops(&inspection);
    check_filter(&inspection);
    if (inspection.differences > 0)
        return EXIT_FAILURE;
    say(GREEN, "The cluster matches pool.conf.");
    return EXIT_SUCCESS;
}
