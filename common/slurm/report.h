/* What a desktop tells the head node, in a tagged suffix of its node's Comment:
 *
 *   [slurm-yield format=1 by=agent version=0.1.0 at=1798918800 state=paused until=0 running=0 ...]
 *
 * Anyone on the cluster can read it, so it names no trigger, program or person. */
#pragma once

#include "common/policy/decide.h"
#include "common/policy/job.h"
#include "common/slurm/orders.h"

/* In seconds. A report that has not changed is renewed this often. */
#define REPORT_EVERY 600
#define SILENT_AFTER 900

/* Beside the states of state_name(). */
#define STATE_STOPPED "stopped" /* the reporter, in good order */
#define STATE_OFF "off"         /* the machine, or it sleeps */

#define TALLY_DAYS 7

/* Days are the local ones, counted from 1970. */
struct tally {
    int64_t first, last;      /* the first day on record, and the day of lent[0] */
    int64_t lent[TALLY_DAYS]; /* seconds, going back a day each */
};

struct report {
    char state[16]; /* empty if there is no report */
    bool by_pool;   /* syield-pool stands in for an agent */
    char version[32];
    int64_t at;
    int64_t until; /* 0 if that is not known, or not for others to know */
    int64_t running, paused;
    char applied[DIGEST_SIZE]; /* the orders in force */
    char trouble[160];         /* tokens, with commas between */
    bool may_sleep;            /* the owner lets the cluster put the machine to sleep */
    struct tally tally;        /* if empty, the one in the Comment is kept */
};

int64_t day_number(time_t moment);
void tally_add(struct tally *tally, int64_t day, int64_t seconds);
int64_t tally_lent(const struct tally *tally, int64_t day);

/* Fills in all that the decision and the jobs tell, and clears the trouble. */
void report_begin(struct report *report, const struct decision *decision, const struct job *jobs,
                  size_t count, time_t now);
void report_set_state(struct report *report, const char *state);
void report_add_trouble(struct report *report, const char *token);
bool report_has_trouble(const struct report *report, const char *token);

/* Whether they say the same, but for what the mere passing of time changes. */
bool report_same(const struct report *a, const struct report *b);
/* Whether whoever wrote it is still at work. */
bool report_is_alive(const struct report *report, time_t now);
/* Whether an agent is in charge of the node: one that is alive, or whose machine is off. */
bool report_is_agents(const struct report *report, time_t now);

/* Reads a Comment, which may be NULL. False, and an empty report, if it holds none that we know. */
bool report_read(struct report *report, const char *comment);
/* That Comment with this report in place of any other, or with none if this is empty. */
char *report_write(const struct report *report, const char *comment);
