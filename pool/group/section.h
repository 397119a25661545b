/* [group NAME] of pool.conf. */
#pragma once

#include "pool/conf.h"
#include "pool/hostlist.h"

/* The partition in which every group may use the others' nodes. */
#define SCAVENGE "scavenge"

struct group_section {
    struct hosts nodes;
    char **members; /* users and @groups */
    unsigned cores; /* its share of nodes that it has in common with others; 0: the nodes are its */
};

extern const struct section_kind group_kind;
