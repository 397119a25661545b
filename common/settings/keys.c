#include "common/settings/keys.h"

#include "common/explain.h"

#define AT(field) offsetof(struct settings, field)

/* What names a node, a user, a path, a command or a unit is for the file alone. */
const struct key keys[] = {
    {"node.name", &value_name, AT(node.name), "", ORIGIN_FILE},
    {"node.owners", &value_users, AT(node.owners), "", ORIGIN_FILE},
    {"input.action", &value_action, AT(input.action), "pause", ORIGIN_OWNER},
    {"input.idle_after", &value_span, AT(input.idle_after), "10min", ORIGIN_OWNER},
    {"input.admit_after", &value_optional_span, AT(input.admit_after), "", ORIGIN_OWNER},
    {"terminal.action", &value_action, AT(terminal.action), "pause", ORIGIN_OWNER},
    {"load.action", &value_action, AT(load.action), "pause", ORIGIN_OWNER},
    {"load.above", &value_cores, AT(load.above), "25%", ORIGIN_OWNER},
    {"programs.names", &value_programs, AT(programs.names), "", ORIGIN_OWNER},
    {"programs.action", &value_action, AT(programs.action), "pause", ORIGIN_OWNER},
    {"battery.action", &value_action, AT(battery.action), "pause", ORIGIN_OWNER},
    {"hours.work", &value_week, AT(hours.calendar.week), "", ORIGIN_OWNER},
    {"hours.holidays", &value_holidays, AT(hours.calendar.holidays), "", ORIGIN_OWNER},
    {"hours.action", &value_action, AT(hours.action), "pause", ORIGIN_OWNER},
    {"hours.fit", &value_boolean, AT(hours.fit), "no", ORIGIN_OWNER},
    {"keep.cores", &value_whole_cores, AT(keep.cores), "0", ORIGIN_OWNER},
    {"keep.memory", &value_memory, AT(keep.memory), "25%", ORIGIN_OWNER},
    {"power.stay_awake", &value_stay_awake, AT(power.stay_awake), "auto", ORIGIN_OWNER},
    {"power.may_sleep", &value_boolean, AT(power.may_sleep), "no", ORIGIN_OWNER, true},
    {"pause.evict_after", &value_evict_after, AT(pause.evict_after), "never", ORIGIN_OWNER},
    {"pause.gpu_jobs", &value_pause_or_evict, AT(pause.gpu_jobs), "pause", ORIGIN_OWNER},
    {"guest.unit", &value_service, AT(guest.unit), "", ORIGIN_FILE},
};
const size_t key_count = LENGTH(keys);

const char *origin_name(enum origin origin)
{
    static const char *const names[] = {"default", "file", "pool", "owner"};

    return names[origin];
}

static const char *after_section(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot ? dot + 1 : name;
}

static const char *suggest(const char *typed)
{
    const char *names[LENGTH(keys)], *endings[LENGTH(keys)];
    size_t count = 0;

    for (size_t i = 0; i < LENGTH(keys); i++)
        endings[i] = after_section(keys[i].name);

    /* The key tells more than the section, which may be the wrong one or missing. */
    const char *ending = nearest_name(endings, LENGTH(keys), after_section(typed));
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!ending || streq(endings[i], ending))
            names[count++] = keys[i].name;

    const char *nearest = nearest_name(names, count, typed);
    return !nearest && ending && count > 0 ? names[0] : nearest;
}

const struct key *key_find(const char *name, char **error)
{
    AUTO_FREE char *plain = text_copy(name);

    for (char *c = plain; (c = strpbrk(c, "- "));)
        *c = '_';
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (strcasecmp(keys[i].name, plain) == 0)
            return &keys[i];

    const char *nearest = suggest(plain);
    if (nearest)
        explain(error, "unknown setting \"%.80s\"; did you mean %s?", name, nearest);
    else
        explain(error, "unknown setting \"%.80s\"; \"syield config\" lists them all", name);
    return NULL;
}
