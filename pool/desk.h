/* One desktop as the admin sees it, worked out from its node's record alone. */
#pragma once

#include "common/slurm/report.h"
#include "pool/commands/selection.h"

/* A desktop that has been known for this long, and not lent in it, is in trouble. */
#define NEVER_LENT_DAYS TALLY_DAYS

struct desk {
    const node_info_t *node;
    struct report report; /* with the trouble that only the head node can see */
    json_t *orders;
    bool alive;
    const char *state;  /* NULL for that of the report */
    time_t until, hold; /* 0 for none; the hold may be TIME_NEVER */
    const char *policy; /* "pending", "applied" or "refused"; NULL if there is nothing to apply */
};

/* Whether anything in the record shows that the node is one of ours. */
bool desk_is_marked(const node_info_t *node);
void desk_read(struct desk *desk, const node_info_t *node, time_t now);
void desk_done(struct desk *desk);

const char *desk_state(const struct desk *desk);
/* The seconds lent from Monday to `today`. */
int64_t desk_lent_this_week(const struct desk *desk, int64_t today);
/* 0 for Monday. */
int weekday_of(int64_t day);
