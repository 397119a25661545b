/* Turns the sources' reports of input into visits, so that a nudge can be told from the owner. */
#pragma once

#include "common/policy/signs.h"

#define NUDGE_LENGTH (2 * SEC)
#define NUDGE_PAUSE (50 * SEC)

struct visit {
    struct activity input; /* as last seen; a login or an unlock counts as input */
    usec_t nudge;          /* when the visit began, while it may still be a nudge; else 0 */
    usec_t before;         /* the last input before that nudge */
    struct activity terminal;
};

/* Takes in the signs. True if the owner has just come back from an absence. */
bool visit_update(struct visit *visit, const struct signs *signs, usec_t idle_after, usec_t now);
