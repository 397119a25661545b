#include "pool/desktops/section.h"

#include "common/explain.h"

#define AT(field) offsetof(struct desktops_section, field)

static const struct section_key section_keys[] = {
    {"nodes", &value_hosts, AT(nodes), NULL},
    {"work", &value_week, AT(settings.hours.calendar.week), ""},
    {"holidays", &value_holidays, AT(settings.hours.calendar.holidays), ""},
    {"action", &value_action, AT(settings.hours.action), "pause"},
    {"fit", &value_boolean, AT(settings.hours.fit), "no"},
    {"evict_after", &value_evict_after, AT(settings.pause.evict_after), "never"},
};

const struct desktops_section *desktops_section_of(const struct conf *conf, const char *node)
{
    CONF_FOREACH (section, conf, &desktops_kind) {
        const struct desktops_section *desktops = section->values;

        if (hosts_have(&desktops->nodes, node))
            return desktops;
    }
    return NULL;
}

char *desktops_hostlist(const struct conf *conf)
{
    AUTO_FREE char *all = NULL;

    CONF_FOREACH (section, conf, &desktops_kind)
        text_append(&all, "%s,", ((const struct desktops_section *)section->values)->nodes.ranged);
    return hosts_ranged(all);
}

static int check(const struct conf *conf, const struct section *section, char **error)
{
    const struct desktops_section *desktops = section->values;

    if (desktops->settings.hours.action == ACTION_SHARE)
        return refuse(error, "only an agent can share a machine; give drain, pause or evict");
    STRV_FOREACH (node, desktops->nodes.names)
        if (desktops_section_of(conf, *node) != desktops)
            return refuse(error, "%s is already in an earlier [desktops] section", *node);
    return 0;
}

const struct section_kind desktops_kind = {
    "desktops", true, sizeof(struct desktops_section), section_keys, LENGTH(section_keys), check,
};
