/* The agent's dealings with the head node: it obeys the orders in the node's Extra, which it keeps
 * on disk for when the controller is down, and writes the report for the node's Comment. */
#pragma once

#include "agent/agent.h"

struct head {
    json_t *orders;   /* in force */
    bool refused;     /* some of them */
    char library[16]; /* the version of Slurm that we were built for */
    bool mismatched;  /* slurmd is of another release */
    struct report report;
    time_t tallied;
};

/* Puts the stored orders in force, and has agent->sync carry the report. */
void head_load(struct head *head, struct agent *agent);
void head_done(struct head *head);

/* Takes in any answer of the link. True if the settings or the hold may have changed. */
bool head_listen(struct head *head, struct agent *agent, const json_t *answer);
/* Brings the report up to date. */
void head_report(struct head *head, const struct agent *agent);
