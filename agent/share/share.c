#include "agent/share/share.h"

#include "agent/share/cpu.h"
#include "agent/share/memory.h"
#include "agent/share/rounds.h"

struct share {
    struct share_host host;
    struct unit unit;
    struct rounds *rounds;
    struct cpu *cpu;
    struct memory *memory;
};

static void refresh(void *userdata)
{
    struct share *share = userdata;

    cpu_update(share->cpu);
    memory_update(share->memory);
    overrides_commit(share->host.overrides);
}

void share_update(struct share *share)
{
    const struct agent *agent = share->host.agent;
    bool any = false;

    EACH_JOB (job, agent)
        any = any || must_yield(agent, job);
    if (!any)
        unit_forget(&share->unit);
    rounds_update(share->rounds, clock_usec(CLOCK_MONOTONIC));
    refresh(share);
}

struct share *share_new(struct agent *agent)
{
    struct share *share = NEW(struct share);

    share->host = (struct share_host){agent, overrides_new(agent->event, agent->runtime),
                                      &share->unit, refresh, share};
    share->rounds = rounds_new(&share->host);
    share->cpu = cpu_new(&share->host);
    share->memory = memory_new(&share->host);
    return share;
}

void share_free(struct share *share)
{
    if (!share)
        return;
    memory_free(share->memory);
    cpu_free(share->cpu);
    rounds_free(share->rounds);
    overrides_free(share->host.overrides);
    unit_forget(&share->unit);
    free(share);
}
