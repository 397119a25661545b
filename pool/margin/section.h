/* [margin PARTITION] of pool.conf. */
#pragma once

#include "common/time/clock.h"
#include "pool/conf.h"

#define MAX_MARGINS 64

struct range {
    unsigned least, most;
};

struct margin_section {
    struct range idle;
    usec_t off_after;
};

extern const struct section_kind margin_kind;
