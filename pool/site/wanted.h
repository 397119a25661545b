/* What pool.conf asks of Slurm's configuration. `generate` writes it, and `check` looks for it. */
#pragma once

#include "pool/conf.h"
#include "pool/site/cluster.h"

#define GROUP_TIER 10

struct wanted {
    struct conf conf;
    struct cluster cluster;
    json_t *settings;   /* {KEY: {"value", "met", "why", "premature"}} */
    json_t *partitions; /* {NAME: {KEY: VALUE}}, in the words of slurm.conf */
    char *filter;       /* the text of job_submit.lua; NULL if none is needed */
};

/* Reads pool.conf and asks the controller. `path` may be NULL. Fails where pool.conf names a node,
 * a partition or a user that does not exist. */
int wanted_load(struct wanted *wanted, const char *path, char **error);
void wanted_done(struct wanted *wanted);
