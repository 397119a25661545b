/* What the parts of agent/share/ have in common. */
#pragma once

#include "agent/agent.h"
#include "agent/share/overrides.h"
#include "agent/share/unit.h"

struct share_host {
    struct agent *agent;
    struct overrides *overrides;
    struct unit *unit;
    /* Has every part updated, and the overrides written. */
    void (*refresh)(void *userdata);
    void *userdata;
};

#define EACH_JOB(item, agent)                                                                      \
    for (struct job *item = (agent)->ledger.jobs;                                                  \
         (item) < (agent)->ledger.jobs + (agent)->ledger.count; (item)++)

/* Whether the owner is to be kept from feeling this job. */
static inline bool must_yield(const struct agent *agent, const struct job *job)
{
    return agent->phase == PHASE_RUNNING && job->here && !job->own;
}

static inline bool is_lending(const struct agent *agent)
{
    return agent->decision.action == ACTION_LEND;
}
