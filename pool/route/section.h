/* [route] of pool.conf. */
#pragma once

#include <jansson.h>

#include "pool/conf.h"

struct route_section {
    char **users;        /* and @groups; NULL: everyone */
    json_t *gpu, *small; /* the partition given, by the one asked for */
    unsigned small_cpus;
    char *batch_prefers, *interactive_prefers; /* NULL: no preference */
};

extern const struct section_kind route_kind;

/* NULL if there is no such section. */
const struct route_section *route_section_of(const struct conf *conf);
