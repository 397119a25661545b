/* The one table of a desktop's settings. */
#pragma once

#include "common/settings/settings.h"
#include "common/settings/values.h"

/* Later ones win. */
enum origin {
    ORIGIN_DEFAULT,
    ORIGIN_FILE,
    ORIGIN_POOL,
    ORIGIN_OWNER,
};

struct key {
    const char *name; /* section.key */
    const struct value_type *type;
    size_t offset;           /* in struct settings */
    const char *fallback;    /* the default */
    enum origin last_origin; /* no later layer may set it */
    bool consent;            /* the owner's to give, so the head node may not set it */
};

extern const struct key keys[];
extern const size_t key_count;

const char *origin_name(enum origin origin);
/* The key of that name, in any letter case. Else NULL, and a suggestion in *error. */
const struct key *key_find(const char *name, char **error);
