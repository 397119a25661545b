/* [desktops NAME] of pool.conf. */
#pragma once

#include "common/settings/settings.h"
#include "pool/conf.h"
#include "pool/hostlist.h"

struct desktops_section {
    struct hosts nodes;
    /* For those with no agent. Only `hours` and `pause` are filled. */
    struct settings settings;
};

extern const struct section_kind desktops_kind;

/* The section that lists the node, or NULL. */
const struct desktops_section *desktops_section_of(const struct conf *conf, const char *node);
/* Every node of the [desktops] sections, as one hostlist; empty if there are none. */
char *desktops_hostlist(const struct conf *conf);
