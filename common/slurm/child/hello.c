/* Which node this machine is, and where its slurmd keeps the steps, from slurm.conf alone. */
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

#include "common/slurm/child/child.h"

/* libslurm exports these but declares them in no header, and the declared calls that tell the same
 * need the controller. The strings come from Slurm's allocator, and are asked for once. */
extern slurm_conf_t slurm_conf;
extern char *slurm_conf_get_hostname(const char *node);
extern char *slurm_conf_get_nodename(const char *host);
extern char *slurm_conf_get_aliased_nodename(void);

#ifdef CR_MEMORY
#define SELECT_MEMORY CR_MEMORY
#endif

static char *adopt(char *text)
{
    char *copy = text ? text_copy(text) : NULL;

    slurm_xfree((void **)&text);
    return copy;
}

static bool is_node(const char *name)
{
    AUTO_FREE char *host = adopt(slurm_conf_get_hostname(name));

    return host != NULL;
}

/* The NAME of `slurmd -N NAME`, if the process is that, and is root's or ours. */
static char *slurmd_name(const char *process)
{
    char line[4096];
    struct stat status;

    if (stat(process, &status) < 0 || (status.st_uid != 0 && status.st_uid != geteuid()) ||
        file_read(line, sizeof line, "%s/comm", process) < 0 || !streq(line, "slurmd\n"))
        return NULL;

    ssize_t length = file_read(line, sizeof line, "%s/cmdline", process);
    for (const char *word = line; word < line + length; word += strlen(word) + 1) {
        const char *name = starts_with(word, "-N");

        if (name)
            return text_copy(name[0] || name + 1 >= line + length ? name : name + 1);
    }
    return NULL;
}

/* Counts the different nodes that the running slurmds were told to be, up to two. */
static int running_nodes(char **name)
{
    glob_t processes = {0};
    int count = 0;

    (void)glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc && count < 2; i++) {
        AUTO_FREE char *found = slurmd_name(processes.gl_pathv[i]);

        if (found && is_node(found) && text_replace(name, found))
            count++;
    }
    globfree(&processes);
    return count;
}

/* In slurmd's own order. */
static char *node_of_host(const char *host)
{
    char *name = adopt(slurm_conf_get_nodename(host));

    if (!name)
        name = adopt(slurm_conf_get_aliased_nodename());
    return name ? name : adopt(slurm_conf_get_nodename("localhost"));
}

static char *expand(const char *pattern, const char *node, const char *host)
{
    char *path = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&path, &size));

    for (const char *c = pattern; *c; c++)
        if (c[0] == '%' && (c[1] == 'n' || c[1] == 'h'))
            (void)fputs(*++c == 'n' ? node : host, out);
        else
            (void)fputc(*c, out);
    (void)fclose(out);
    return path;
}

bool serve_hello(json_t *answer, const char *name)
{
    char host[HOST_NAME_MAX + 1] = "";
    AUTO_FREE char *node = name[0] ? text_copy(name) : NULL;
    AUTO_FREE char *version = text_format("%d.%02d.%d", SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
                                          SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
                                          SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));

    json_object_set_new(answer, "version", json_string(version));
    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = '\0';
    if (!node && running_nodes(&node) > 1)
        return fail(answer, "node-unknown", "Several slurmds run here: set node.name to one");
    if (!node)
        node = node_of_host(host);
    if (!node)
        return fail(answer, "node-unknown",
                    "No node in slurm.conf has the host name %s: set node.name", host);

    AUTO_FREE char *node_host = adopt(slurm_conf_get_hostname(node));
    AUTO_FREE char *spool = expand(slurm_conf.slurmd_spooldir, node, node_host ? node_host : host);
    json_object_update_new(answer, json_pack("{ss ss ss si sb}", "node", node, "spool", spool,
                                             "tracking", slurm_conf.proctrack_type, "kill_wait",
                                             (int)slurm_conf.kill_wait, "schedules_memory",
                                             (slurm_conf.select_type_param & SELECT_MEMORY) != 0));
    return true;
}
