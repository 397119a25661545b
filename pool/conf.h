/* The head node's pool.conf: any number of sections, each of a kind in the table in conf.c. */
#pragma once

#include <stdbool.h>

#include "common/settings/values.h"
#include "config.h"

#define POOL_CONF SYSCONFDIR "/slurm-yield/pool.conf"
#define MAX_SECTIONS 1024
#define MAX_SECTION_KEYS 16

struct conf;
struct section;

struct section_key {
    const char *name;
    const struct value_type *type;
    size_t offset;        /* in the kind's struct of values */
    const char *fallback; /* the default; NULL if the key must be given */
};

struct section_kind {
    const char *name;
    bool labelled; /* as [group physics]; else there is at most one, as [route] */
    size_t size;   /* of its struct of values */
    const struct section_key *keys;
    size_t key_count;
    /* Judges a section once the whole file is read: 0, or -EINVAL and *error. May be NULL. */
    int (*check)(const struct conf *conf, const struct section *section, char **error);
};

struct section {
    const struct section_kind *kind;
    char *label;
    void *values;
    int line;                    /* of its first key */
    int lines[MAX_SECTION_KEYS]; /* of each key; 0 where it was not given */
};

struct conf {
    struct section *sections; /* in the file's order */
    size_t count;
};

/* With path NULL the usual file is meant, which need not exist. A fault gives "PATH:LINE: cause" in
 * *error, and leaves *ret alone. */
int conf_read(struct conf *ret, const char *path, char **error);
void conf_done(struct conf *conf);

/* The first section of a kind after `previous`, which may be NULL. NULL if there is none. */
const struct section *conf_next(const struct conf *conf, const struct section_kind *kind,
                                const struct section *previous);

#define CONF_FOREACH(item, conf, kind)                                                             \
    for (const struct section *item = NULL; ((item) = conf_next(conf, kind, item));)
