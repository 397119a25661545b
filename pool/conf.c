#include "pool/conf.h"

#include "common/explain.h"
#include "common/settings/ini.h"
#include "pool/desktops/section.h"
#include "pool/group/section.h"
#include "pool/margin/section.h"
#include "pool/route/section.h"

static const struct section_kind *const kinds[] = {
    &desktops_kind,
    &group_kind,
    &margin_kind,
    &route_kind,
};

static int refuse_name(const char *what, const char *typed, const char *const names[], size_t count,
                       char **error)
{
    const char *nearest = nearest_name(names, count, typed);
    AUTO_FREE char *all = NULL;

    if (nearest)
        return refuse(error, "unknown %s \"%.80s\"; did you mean %s?", what, typed, nearest);
    for (size_t i = 0; i < count; i++)
        text_append(&all, "%s%s", i ? ", " : "", names[i]);
    return refuse(error, "unknown %s \"%.80s\"; known are: %s", what, typed, all);
}

static struct section *find_section(struct conf *conf, const struct ini_entry *entry, char **error)
{
    const char *names[LENGTH(kinds)];
    AUTO_FREE char *label = NULL;

    for (size_t i = 0; i < conf->count; i++)
        if (streq(conf->sections[i].kind->name, entry->section) &&
            streq(conf->sections[i].label, entry->label))
            return &conf->sections[i];
    for (size_t i = 0; i < LENGTH(kinds); i++)
        names[i] = kinds[i]->name;

    int index = text_lookup(names, LENGTH(names), entry->section);
    const struct section_kind *kind = index < 0 ? NULL : kinds[index];
    if (!entry->section[0])
        explain(error, "%.80s stands before any [section]", entry->key);
    else if (!kind)
        refuse_name("section", entry->section, names, LENGTH(names), error);
    else if (kind->labelled != (entry->label[0] != '\0'))
        explain(error, "write this section's heading as [%s%s]", kind->name,
                kind->labelled ? " NAME" : "");
    else if (conf->count == MAX_SECTIONS)
        explain(error, "there are more than %d sections", MAX_SECTIONS);
    else if (value_parse(&value_name, entry->label, &label, error) == 0) {
        APPEND(conf->sections, conf->count) = (struct section){
            kind, text_copy(entry->label), must(calloc(1, kind->size)), entry->line};
        return &conf->sections[conf->count - 1];
    }
    return NULL;
}

static int fill(struct section *section, const struct section_key *key, const char *text,
                char **error)
{
    if (value_parse(key->type, text, (char *)section->values + key->offset, error) < 0)
        return refuse(error, "%s: %s", key->name, *error);
    return 0;
}

static int on_entry(const struct ini_entry *entry, void *userdata, char **error)
{
    struct section *section = find_section(userdata, entry, error);
    const char *names[MAX_SECTION_KEYS] = {0};

    if (!section)
        return -EINVAL;
    const struct section_kind *kind = section->kind;
    for (size_t i = 0; i < kind->key_count; i++)
        names[i] = kind->keys[i].name;

    int index = text_lookup(names, kind->key_count, entry->key);
    if (index < 0)
        return refuse_name("key", entry->key, names, kind->key_count, error);
    if (section->lines[index])
        return refuse(error, "%s is already set on line %d; keep one line", entry->key,
                      section->lines[index]);
    section->lines[index] = entry->line;
    return fill(section, &kind->keys[index], entry->value, error);
}

static int complete(const struct conf *conf, const struct section *section, char **error)
{
    for (size_t i = 0; i < section->kind->key_count; i++) {
        const struct section_key *key = &section->kind->keys[i];

        if (section->lines[i])
            continue;
        if (!key->fallback)
            return refuse(error, "the key %s is missing", key->name);
        if (fill((struct section *)section, key, key->fallback, error) < 0)
            return -EINVAL;
    }
    return 0;
}

static int check(const struct conf *conf, const struct section *section, char **error)
{
    return section->kind->check ? section->kind->check(conf, section, error) : 0;
}

static int visit(const struct conf *conf, const char *path, __typeof__(check) *step, char **error)
{
    for (const struct section *s = conf->sections; s < conf->sections + conf->count; s++)
        if (step(conf, s, error) < 0)
            return refuse(error, "%s:%d: [%s%s%s]: %s", path, s->line, s->kind->name,
                          s->label[0] ? " " : "", s->label, *error);
    return 0;
}

int conf_read(struct conf *ret, const char *path, char **error)
{
    const char *file = path ? path : POOL_CONF;
    struct conf conf = {0};
    int r = ini_read_file(file, on_entry, &conf, error);

    if (r == -ENOENT && !path)
        r = 0;
    r = r < 0 ? r : visit(&conf, file, complete, error);
    r = r < 0 ? r : visit(&conf, file, check, error);
    if (r < 0)
        conf_done(&conf);
    else
        *ret = conf;
    return r;
}

void conf_done(struct conf *conf)
{
    for (size_t i = 0; i < conf->count; i++) {
        const struct section *section = &conf->sections[i];
        const struct section_key *keys = section->kind->keys;

        for (const struct section_key *key = keys; key < keys + section->kind->key_count; key++)
            if (key->type->release)
                key->type->release((char *)section->values + key->offset);
        free(section->values);
        free(section->label);
    }
    free(conf->sections);
    *conf = (struct conf){0};
}

const struct section *conf_next(const struct conf *conf, const struct section_kind *kind,
                                const struct section *previous)
{
    for (size_t i = previous ? (size_t)(previous - conf->sections) + 1 : 0; i < conf->count; i++)
        if (conf->sections[i].kind == kind)
            return &conf->sections[i];
    return NULL;
}
