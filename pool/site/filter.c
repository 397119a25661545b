#include "pool/site/filter.h"

#include <grp.h>
#include <pwd.h>

#include "common/explain.h"
#include "pool/desktops/section.h"
#include "pool/group/section.h"
#include "pool/route/section.h"
#include "pool/site/files.h"

static void append_string(char **lua, const char *text)
{
    text_append(lua, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            text_append(lua, "\\%03d", *c);
        else
            text_append(lua, "%c", *c);
    text_append(lua, "\"");
}

/* The outermost table and its lists get a line for each member. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as our own table
static void append_value(char **lua, json_t *value, int depth)
{
    const char *gap = depth == 0                           ? "\n    "
                      : depth == 1 && json_is_array(value) ? "\n        "
                                                           : " ";
    const char *key = NULL;
    json_t *member = NULL;
    size_t index = 0;

    if (json_is_string(value)) {
        append_string(lua, json_string_value(value));
    } else if (json_is_integer(value)) {
        text_append(lua, "%lld", json_integer_value(value));
    } else if (json_is_boolean(value)) {
        text_append(lua, "%s", json_is_true(value) ? "true" : "false");
    } else {
        text_append(lua, "{");
        json_array_foreach (value, index, member) {
            text_append(lua, "%s", gap);
            append_value(lua, member, depth + 1);
            text_append(lua, ",");
        }
        json_object_foreach (value, key, member) {
            text_append(lua, "%s[", gap);
            append_string(lua, key);
            text_append(lua, "] = ");
            append_value(lua, member, depth + 1);
            text_append(lua, ",");
        }
        text_append(lua, "%s}", depth == 0 ? "\n" : " ");
    }
}

static json_t *describe(const struct conf *conf, const node_info_t *node)
{
    bool desktop = desktops_section_of(conf, node->name);
    AUTO_FREE char *features = desktop ? features_of_desktop(node) : NULL;
#if SINCE_SLURM(22, 5)
    int cpus = node->cpus_efctv;
#else
    int cpus = node->cpus - node->core_spec_cnt * node->threads;
#endif

    return json_pack("{si sI sI ss* so sb}", "cpus", cpus, "memory",
                     (json_int_t)(node->real_memory - node->mem_spec_limit), "disk",
                     (json_int_t)node->tmp_disk, "features", desktop ? features : node->features,
                     "gres", node_gres(node), "desktop", desktop);
}

static json_t *kinds_of_node(const struct conf *conf, const struct cluster *cluster)
{
    json_auto_t *names = json_object();
    json_t *kinds = json_array(), *list = NULL;
    const char *key = NULL;

    EACH_NODE (node, cluster) {
        json_auto_t *kind = describe(conf, node);
        AUTO_FREE char *same = must(json_dumps(kind, 0));

        json_object_set_new(names, same, json_sprintf("%s%s,", json_text(names, same), node->name));
    }
    json_object_foreach (names, key, list) {
        AUTO_FREE char *nodes = hosts_ranged(json_string_value(list));
        json_t *kind = json_pack("{ss}", "nodes", nodes);

        json_object_update_new(kind, json_loads(key, 0, NULL));
        json_array_append_new(kinds, kind);
    }
    return kinds;
}

static bool add_user(json_t *users, const char *name)
{
    const struct passwd *user = getpwnam(name);

    return user && json_array_append_new(users, json_integer(user->pw_uid)) == 0;
}

/* The filter cannot look a group up, so its members are listed. */
static int add_pilots(json_t *site, char *const *names, char **error)
{
    json_t *users = json_array(), *groups = json_array();

    json_object_set_new(site, "pilots", json_pack("{so so}", "users", users, "groups", groups));
    STRV_FOREACH (name, names) {
        const struct group *group = **name == '@' ? getgrnam(*name + 1) : NULL;

        if (!group && !add_user(users, *name))
            return refuse(error, "[route]: there is no user or group %s", *name);
        if (!group)
            continue;
        json_array_append_new(groups, json_integer(group->gr_gid));
        STRV_FOREACH (member, group->gr_mem)
            add_user(users, *member);
    }
    return 0;
}

static int add_route(json_t *site, const struct route_section *route, char **error)
{
    json_object_update_new(site, json_pack("{sO sO si}", "gpu", route->gpu, "small", route->small,
                                           "small_cpus", (int)route->small_cpus));
#if SINCE_SLURM(22, 5)
    json_object_set_new(site, "prefers",
                        json_pack("{ss* ss*}", "batch", route->batch_prefers, "interactive",
                                  route->interactive_prefers));
#else
    if (route->batch_prefers || route->interactive_prefers)
        return refuse(error, "[route]: preferring nodes needs Slurm 22.05 or later");
#endif
    return route->users ? add_pilots(site, route->users, error) : 0;
}

static json_t *describe_site(const struct conf *conf, const struct cluster *cluster)
{
    static const char *const memory[] = {"DefMemPerCPU", "DefMemPerNode", "MaxMemPerCPU"};
    json_t *groups = json_array();

    CONF_FOREACH (section, conf, &group_kind)
        json_array_append_new(groups, json_string(section->label));

    json_t *site = json_pack(
        "{so sb so ss* s{} s{} si s{}}", "kinds", kinds_of_node(conf, cluster), "requeue",
        !list_has("0,no", cluster_setting(cluster, "JobRequeue")), "groups", groups, "scavenge",
        json_array_size(groups) ? SCAVENGE : NULL, "gpu", "small", "small_cpus", 0, "prefers");
    json_object_set_new(site, "every_partition",
                        json_boolean(streq(cluster_setting(cluster, "EnforcePartLimits"), "ALL")));
    for (size_t i = 0; i < LENGTH(memory); i++)
        json_object_set_new(site, memory[i],
                            json_integer(strtoll(cluster_setting(cluster, memory[i]), NULL, 10)));
    return site;
}

int filter_text(char **ret, const struct conf *conf, const struct cluster *cluster, char **error)
{
    const struct route_section *route = route_section_of(conf);
    json_auto_t *site = describe_site(conf, cluster);
    AUTO_FREE char *path = installed_path(BIN_TO_DATA "/slurm-yield/filter.lua");
    AUTO_FREE char *code = file_text(path);

    if (!code)
        return refuse(error, "Cannot read %s: %s", path, strerror(errno));
    if (route && add_route(site, route, error) < 0)
        return -EINVAL;
    text_append(ret, "local site = ");
    append_value(ret, site, 0);
    text_append(ret, "\n\n%s", code);
    return 0;
}
