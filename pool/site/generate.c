#include <sys/param.h>
#include <sys/stat.h>

#include "common/command/output.h"
#include "pool/commands/commands.h"
#include "pool/desktops/section.h"
#include "pool/group/section.h"
#include "pool/route/section.h"
#include "pool/site/files.h"
#include "pool/site/wanted.h"

struct output {
    const char *name;
    char *body; /* NULL: this site needs no such file */
    char *path;
};

enum {
    QOS,
    FRAGMENT,
    FILTER,
    GRES,
    OUTPUTS
};

static void append_ranks(char **text, const struct wanted *wanted)
{
    AUTO_FREE char *desktops = desktops_hostlist(&wanted->conf);
    json_auto_t *ranks = desktop_ranks(wanted->cluster.nodes, desktops);
    const char *node = NULL;
    json_t *rank = NULL;

    if (json_object_size(ranks) > 0)
        text_append(text, "\n# A node has only one line, so these are for you to add to yours.\n"
                          "# Until then \"syield-pool run\" sets them after each restart.\n");
    json_object_foreach (ranks, node, rank)
        text_append(text, "# NodeName=%s Weight=%lld Features=%s\n", node,
                    json_number_at(rank, "weight"), json_text(rank, "features"));
}

static char *fragment_text(const struct wanted *wanted)
{
    char *text = text_copy("# Include it at the end of slurm.conf, on every machine.\n"
                           "# Take out of slurm.conf whatever is set here.\n");
    const char *name = NULL, *key = NULL;
    json_t *entry = NULL, *value = NULL;

    json_object_foreach (wanted->settings, name, entry) {
        const char *given = json_text(entry, "value");

        text_append(&text, "\n# Since %s:\n%s%s=%s\n", json_text(entry, "why"),
                    given[0] && !json_flag(entry, "premature") ? "" : "#", name, given);
    }
    json_object_foreach (wanted->partitions, name, entry) {
        text_append(&text, "\nPartitionName=%s", name);
        json_object_foreach (entry, key, value)
            text_append(&text, " %s=%s", key, json_string_value(value));
        text_append(&text, "\n");
    }
    append_ranks(&text, wanted);
    return text;
}

static char *qos_text(const struct conf *conf)
{
    char *text = NULL;

    CONF_FOREACH (section, conf, &group_kind) {
        const struct group_section *group = section->values;
        const char *name = section->label;

        if (group->cores)
            text_append(&text,
                        "%s\n[ -n \"$(sacctmgr -nP show qos name=%s)\" ] ||\n"
                        "    sacctmgr -i add qos name=%s\n"
                        "[ \"$(sacctmgr -nP show qos name=%s format=GrpTRES)\" = cpu=%u ] ||\n"
                        "    sacctmgr -i modify qos where name=%s set GrpTRES=cpu=%u\n",
                        text ? "" : "set -e\n", name, name, name, group->cores, name, group->cores);
    }
    return text;
}

/* Whole sockets, because from 24.11 Slurm closes a node whose GPU is bound to a part of one. */
static void append_gpus(char **text, const node_info_t *node)
{
    json_auto_t *gres = node_gres(node);
    json_int_t all = json_number_at(gres, "gpu"), typed = 0, sockets = MAX(node->sockets, 1);
    const char *name = NULL;
    json_t *count = NULL;

    for (json_int_t gpu = 0; gpu < all; gpu++, typed = 0) {
        json_int_t first = gpu * sockets / all, end = MAX((gpu + 1) * sockets / all, first + 1);
        const char *type = NULL;

        json_object_foreach (gres, name, count)
            if (!type && starts_with(name, "gpu:") && (typed += json_integer_value(count)) > gpu)
                type = starts_with(name, "gpu:");
        text_append(text, "NodeName=%s Name=gpu%s%s File=/dev/nvidia%lld Cores=%lld-%lld\n",
                    node->name, type ? " Type=" : "", type ? type : "", gpu, first * node->cores,
                    end * node->cores - 1);
    }
}

static char *gres_text(const struct wanted *wanted)
{
    const struct route_section *route = route_section_of(&wanted->conf);
    AUTO_FREE char *nodes = NULL;
    const char *asked = NULL;
    json_t *given = NULL;

    json_object_foreach (route ? route->small : NULL, asked, given)
        text_append(&nodes, "%s,",
                    partition_setting(&wanted->cluster, json_text(route->gpu, asked), "Nodes"));
    if (!nodes)
        return NULL;

    char *text = text_copy("# Lines for gres.conf, unless that has AutoDetect. They take the GPUs "
                           "to be NVIDIA's,\n# spread over the sockets in order: compare with "
                           "\"nvidia-smi topo -m\".\n");
    EACH_NODE (node, &wanted->cluster)
        if (hostlist_has(nodes, node->name))
            append_gpus(&text, node);
    return text;
}

static int write_outputs(struct output outputs[], const char *folder)
{
    for (struct output *output = outputs; output < outputs + OUTPUTS; output++) {
        output->path = text_format("%s/%s", folder, output->name);
        if (output->body && file_authorship(output->path) > FILE_OURS)
            return failure("%s is the site's, or was edited, so nothing is written. Move it away, "
                           "or choose another folder.",
                           output->path);
    }
    for (const struct output *output = outputs; output < outputs + OUTPUTS; output++) {
        AUTO_FREE char *text = output->body ? file_signed(output->path, output->body) : NULL;
        int r = text ? file_replace(output->path, text) : 0;

        if (r < 0)
            return failure("Cannot write %s: %s", output->path, strerror(-r));
    }
    return EXIT_SUCCESS;
}

static void advise(const struct wanted *wanted, const struct output outputs[])
{
    const char *name = NULL;
    json_t *line = NULL;

    if (outputs[QOS].body)
        say(NULL, "First run: sh %s", outputs[QOS].path);
    say(NULL, "Add to the end of slurm.conf: Include %s", outputs[FRAGMENT].path);
    json_object_foreach (wanted->partitions, name, line)
        if (json_object_get(wanted->cluster.partitions, name))
            say(NULL, "  It defines the partition %s, so slurm.conf itself must not.", name);
    if (outputs[FILTER].body) {
        if (streq(outputs[FILTER].name, FILTER_FILE))
            say(NULL, "%s belongs beside slurm.conf.", outputs[FILTER].path);
        say(NULL, "To keep the site's own " FILTER_FILE ", make this its last line: dofile(\"%s\")",
            outputs[FILTER].path);
    }
    if (outputs[GRES].body)
        say(NULL, "Review the lines for gres.conf in %s", outputs[GRES].path);
    say(NULL, "Then restart slurmctld, and run: syield-pool check");
}

static int generate(const struct wanted *wanted, const char *folder)
{
    AUTO_FREE char *usual = text_format("%s/" FILTER_FILE, folder);
    struct output outputs[OUTPUTS] = {
        [QOS] = {QOS_FILE, qos_text(&wanted->conf)},
        [FRAGMENT] = {FRAGMENT_FILE, fragment_text(wanted)},
        [FILTER] = {file_authorship(usual) == FILE_THEIRS ? CHAINED_FILTER_FILE : FILTER_FILE,
                    wanted->filter ? text_copy(wanted->filter) : NULL},
        [GRES] = {GRES_FILE, gres_text(wanted)},
    };
    int status = write_outputs(outputs, folder);

    if (status == EXIT_SUCCESS)
        advise(wanted, outputs);
    for (size_t i = 0; i < OUTPUTS; i++) {
        free(outputs[i].body);
        free(outputs[i].path);
    }
    return status;
}

int command_generate(const struct options *options)
{
    const char *out = options->values[OPTION_OUT];
    CLEANUP(wanted_done) struct wanted wanted = {0};
    AUTO_FREE char *error = NULL;

    if (!out)
        return usage_error("generate needs a folder to write in: --out DIR");
    if (wanted_load(&wanted, options->values[OPTION_CONFIG], &error) < 0)
        return failure("%s", error);

    AUTO_FREE char *folder = mkdir(out, 0755) == 0 || errno == EEXIST ? realpath(out, NULL) : NULL;
    return folder ? generate(&wanted, folder) : failure("Cannot make %s: %s", out, strerror(errno));
}
