#include "pool/group/section.h"

#include "common/explain.h"
#include "pool/values.h"

#define AT(field) offsetof(struct group_section, field)

static const struct section_key section_keys[] = {
    {"nodes", &value_hosts, AT(nodes), NULL},
    {"members", &value_users, AT(members), NULL},
    {"cores", &value_count, AT(cores), "0"},
};

static int check(const struct conf *conf, const struct section *section, char **error)
{
    const struct group_section *group = section->values;

    /* It also names a QOS, which Slurm keeps in lower case. */
    if (!is_slurm_name(section->label) || strpbrk(section->label, CAPITALS) ||
        streq(section->label, SCAVENGE) || streq(section->label, "default"))
        return refuse(error, "name the group in lower-case letters and digits, and neither "
                             "default nor " SCAVENGE);
    if (!group->members)
        return refuse(error, "members is empty; name a Unix group, such as @%s", section->label);
    CONF_FOREACH (earlier, conf, &group_kind) {
        const struct group_section *other = earlier->values;

        if (earlier == section)
            break;
        STRV_FOREACH (node, group->nodes.names)
            if (hosts_have(&other->nodes, *node) && !(group->cores && other->cores))
                return refuse(error, "%s already belongs to %s; to share nodes, give both cores",
                              *node, earlier->label);
    }
    return 0;
}

const struct section_kind group_kind = {
    "group", true, sizeof(struct group_section), section_keys, LENGTH(section_keys), check,
};
