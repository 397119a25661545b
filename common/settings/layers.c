#include "common/settings/layers.h"

#include "common/explain.h"
#include "common/settings/ini.h"
#include "common/time/scan.h"

#define ADMIT_AFTER_FACTOR 3

struct layers {
    char *(*values)[ORIGIN_OWNER + 1]; /* by key and origin; valid, or NULL where not set */
    struct settings settings;
};

struct draft {
    struct {
        char *value;
        int line;
    } * keys;
};

static void *field_of(struct settings *settings, const struct key *key)
{
    return (char *)settings + key->offset;
}

static void release(struct settings *settings)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key->type->release)
            key->type->release(field_of(settings, key));
    *settings = (struct settings){0};
}

/* Checks a value, and gives it as we write it. */
static int normalize(const struct key *key, const char *text, char **ret, char **error)
{
    CLEANUP(release) struct settings scratch = {0};
    AUTO_FREE char *cause = NULL;

    if (strlen(text) > MAX_VALUE)
        return refuse(error, "%s: the value is longer than %d bytes", key->name, MAX_VALUE);
    if (!*skip_blanks(text) && *key->fallback)
        return refuse(error, "%s needs a value, such as %s", key->name, key->fallback);
    if (value_parse(key->type, text, field_of(&scratch, key), &cause) < 0)
        return refuse(error, "%s: %s", key->name, cause);

    AUTO_FREE char *value = key->type->format(field_of(&scratch, key));
    if (strlen(value) > MAX_VALUE)
        return refuse(error, "%s: written out, the value is longer than %d bytes", key->name,
                      MAX_VALUE);
    text_replace(ret, value);
    return 0;
}

static void merge(struct layers *layers)
{
    struct settings *settings = &layers->settings;

    release(settings);
    for (const struct key *key = keys; key < keys + key_count; key++) {
        AUTO_FREE char *cause = NULL;

        if (value_parse(key->type, layers_get(layers, key, NULL), field_of(settings, key), &cause) <
            0)
            abort(); /* normalize() wrote it */
    }
    if (settings->input.admit_after == USEC_NEVER)
        settings->input.admit_after = ADMIT_AFTER_FACTOR * settings->input.idle_after;
    if (settings->input.admit_after < settings->input.idle_after)
        settings->input.admit_after = settings->input.idle_after;
}

struct layers *layers_new(void)
{
    struct layers *layers = NEW(struct layers);

    layers->values = must(calloc(key_count, sizeof *layers->values));
    merge(layers);
    return layers;
}

void layers_free(struct layers *layers)
{
    if (!layers)
        return;
    for (size_t i = 0; i < key_count; i++)
        for (enum origin origin = ORIGIN_FILE; origin <= ORIGIN_OWNER; origin++)
            free(layers->values[i][origin]);
    release(&layers->settings);
    free(layers->values);
    free(layers);
}

int layers_set(struct layers *layers, enum origin origin, const struct key *key, const char *value,
               char **error)
{
    char **slot = &layers->values[key - keys][origin];

    if (origin > key->last_origin) {
        explain(error, "%s can be set only in this machine's agent.conf", key->name);
        return -EACCES;
    }
    if (origin == ORIGIN_POOL && key->consent) {
        explain(error, "%s is for the desktop's owner to set", key->name);
        return -EACCES;
    }
    if (!value)
        text_replace(slot, NULL);
    else if (normalize(key, value, slot, error) < 0)
        return -EINVAL;
    merge(layers);
    return 0;
}

void layers_clear(struct layers *layers, enum origin origin)
{
    for (size_t i = 0; i < key_count; i++)
        text_replace(&layers->values[i][origin], NULL);
    merge(layers);
}

static int on_entry(const struct ini_entry *entry, void *userdata, char **error)
{
    struct draft *draft = userdata;
    AUTO_FREE char *name = text_format("%s%s%s%s%s", entry->section, *entry->label ? " " : "",
                                       entry->label, *entry->section ? "." : "", entry->key);
    const struct key *key = key_find(name, error);

    if (!key)
        return -EINVAL;
    /* Whoever writes two lines of hours means both, so neither may win in silence. */
    if (draft->keys[key - keys].line)
        return refuse(error, "%s is already set on line %d; keep one line", key->name,
                      draft->keys[key - keys].line);
    draft->keys[key - keys].line = entry->line;
    return normalize(key, entry->value, &draft->keys[key - keys].value, error);
}

int layers_read_file(struct layers *layers, const char *path, char **error)
{
    struct draft draft = {must(calloc(key_count, sizeof *draft.keys))};
    int r = ini_read_file(path, on_entry, &draft, error);

    for (size_t i = 0; i < key_count; i++) {
        if (r == 0)
            text_replace(&layers->values[i][ORIGIN_FILE], draft.keys[i].value);
        free(draft.keys[i].value);
    }
    free(draft.keys);
    if (r == 0)
        merge(layers);
    return r;
}

const char *layers_get(const struct layers *layers, const struct key *key, enum origin *origin)
{
    char *const *values = layers->values[key - keys];
    enum origin found = ORIGIN_OWNER;

    while (found > ORIGIN_DEFAULT && !values[found])
        found--;
    if (origin)
        *origin = found;
    return found == ORIGIN_DEFAULT ? key->fallback : values[found];
}

const struct settings *layers_settings(const struct layers *layers)
{
    return &layers->settings;
}
