#include "agent/share/rounds.h"

#include <sys/param.h>

#include "agent/share/cpu.h"
#include "agent/share/members.h"
#include "agent/share/rules.h"
#include "common/timer.h"

/* A step's tasks start after its slurmstepd, and a fork can outrun a visit. So a job that has
 * changed is visited again after this long, and then ever more rarely. */
#define FIRST_GAP (100 * MSEC)
#define LONGEST_GAP MINUTE
/* With less use outside the jobs, in CPUs, none of them can be starving. */
#define QUIET 0.02
/* A job is paid a minute ahead once it has lost this much, since its limit may be near. */
#define FORGIVEN (2 * SEC)

struct account {
    uint32_t id;
    pid_t daemons; /* a digest of their pids, which changes with the steps */
    enum rank rank;
    usec_t changed_at, due_at;
    bool due;

    usec_t read_at; /* 0: no reading */
    usec_t cpu;
    int64_t owed;
};

struct rounds {
    const struct share_host *host;
    sd_event_source *timer, *turn;
    struct account *accounts; /* by id, like the ledger */
    size_t count;

    usec_t read_at, others_cpu;
    double others; /* in CPUs, over the last tick */
};

static enum rank rank_for(const struct agent *agent, const struct job *job, enum rank before)
{
    if (!must_yield(agent, job))
        return RANK_UNTOUCHED;
    if (job->paused_since)
        return MAX(before, RANK_EXPENDABLE);
    return jobs_give_way(&agent->decision, agent->settings) ? RANK_LAST : RANK_EXPENDABLE;
}

static bool may_starve(const struct rounds *rounds, const struct account *account,
                       const struct job *job)
{
    const struct agent *agent = rounds->host->agent;
    /* The owner's own job shares the others' cgroup, and so their lot. */
    bool held_back = job->own ? rounds->host->unit->folder != NULL : account->rank == RANK_LAST;

    return held_back && agent->phase == PHASE_RUNNING && rounds->others >= QUIET &&
           !job->paused_since && job->view.state == SEEN_RUNNING && job->view.time_limit;
}

static void repay(struct rounds *rounds, struct account *account, struct job *job,
                  struct cpu_use use, usec_t now)
{
    double span = (double)(now - account->read_at);

    if (account->read_at) {
        double got = (double)(use.time - MIN(use.time, account->cpu)) / span;

        account->owed +=
            (int64_t)(span * starved_part(use.runnable, job->view.cores, got, rounds->others));
    }
    account->read_at = now;
    account->cpu = use.time;
    if (account->owed < (int64_t)FORGIVEN)
        return;
    account->owed -= (int64_t)MINUTE;
    job->lost += MINUTE;
    agent_update(rounds->host->agent);
}

static void visit(struct rounds *rounds, struct account *account, struct job *job, usec_t now)
{
    const struct share_host *host = rounds->host;
    AUTO_MEMBERS struct members members = members_of(host->agent->steps, job->id);

    account->due = false;
    if (!may_starve(rounds, account, job))
        account->read_at = 0;
    else if (now >= account->read_at + TICK / 2)
        repay(rounds, account, job, members_cpu(&members), now);
    if (now < account->due_at)
        return;

    usec_t gap = MIN(MAX(now - account->changed_at, FIRST_GAP), LONGEST_GAP);
    account->due_at = gap < SEC ? now + gap : next_tick(now + gap - SEC);
    members_rank(&members, account->rank);
    if (members.count > 0 && must_yield(host->agent, job) && unit_find(host->unit, members.pids[0]))
        host->refresh(host->userdata);
}

static void schedule(struct rounds *rounds)
{
    usec_t next = USEC_NEVER;

    for (size_t i = 0; i < rounds->count; i++) {
        const struct account *account = &rounds->accounts[i];

        next = MIN(next, account->rank == RANK_LAST ? next_tick(rounds->read_at) : USEC_NEVER);
        next = MIN(next, account->due ? USEC_NEVER : account->due_at);
    }
    timer_set(rounds->timer, next);
}

static int on_turn(sd_event_source *source, void *userdata)
{
    struct rounds *rounds = userdata;

    for (size_t i = 0; i < rounds->count; i++) {
        struct job *job = ledger_find(&rounds->host->agent->ledger, rounds->accounts[i].id);

        if (job && rounds->accounts[i].due) {
            visit(rounds, &rounds->accounts[i], job, clock_usec(CLOCK_MONOTONIC));
            return 0;
        }
    }
    schedule(rounds);
    return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static void read_others(struct rounds *rounds, usec_t now)
{
    usec_t cpu = cpu_of_others(rounds->host->unit);
    usec_t span = now - rounds->read_at;

    rounds->others =
        span < 3 * TICK ? (double)(int64_t)(cpu - rounds->others_cpu) / (double)span : 0;
    rounds->others_cpu = cpu;
    rounds->read_at = now;
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct rounds *rounds = userdata;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    bool tick = now >= next_tick(rounds->read_at);
    bool any_due = false;

    if (tick)
        read_others(rounds, now);
    for (size_t i = 0; i < rounds->count; i++) {
        struct account *account = &rounds->accounts[i];
        const struct job *job = ledger_find(&rounds->host->agent->ledger, account->id);

        if (!job || !may_starve(rounds, account, job))
            account->read_at = 0;
        else if (tick)
            account->due = true;
        account->due |= now >= account->due_at;
        any_due |= account->due;
    }
    if (any_due)
        return sd_event_source_set_enabled(rounds->turn, SD_EVENT_ON);
    schedule(rounds);
    return 0;
}

static pid_t digest_daemons(const struct steps *steps, uint32_t job)
{
    const struct tasks *tasks = NULL;
    pid_t digest = 0;

    for (size_t at = 0; (tasks = steps_next(steps, job, &at));)
        digest ^= tasks->daemon;
    return digest;
}

static void follow(struct rounds *rounds, struct account *account, struct job *job, usec_t now)
{
    const struct agent *agent = rounds->host->agent;
    enum rank rank = rank_for(agent, job, account->rank);
    pid_t daemons = digest_daemons(agent->steps, job->id);

    if (job->paused_since)
        account->read_at = 0;
    if (account->changed_at && rank == account->rank && daemons == account->daemons)
        return;
    account->rank = rank;
    account->daemons = daemons;
    account->changed_at = account->due_at = now;
    if (agent->phase != PHASE_RUNNING)
        visit(rounds, account, job, now);
}

void rounds_update(struct rounds *rounds, usec_t now)
{
    AUTO_FREE struct account *old = rounds->accounts;
    size_t old_count = rounds->count;
    size_t at = 0;

    rounds->accounts = NULL;
    rounds->count = 0;
    EACH_JOB (job, rounds->host->agent) {
        while (at < old_count && old[at].id < job->id)
            at++;
        if (!job->here)
            continue;

        struct account account = {.id = job->id};
        if (at < old_count && old[at].id == job->id)
            account = old[at];
        follow(rounds, &account, job, now);
        APPEND(rounds->accounts, rounds->count) = account;
    }
    schedule(rounds);
}

struct rounds *rounds_new(const struct share_host *host)
{
    struct rounds *rounds = NEW(struct rounds);

    rounds->host = host;
    rounds->timer = timer_new(host->agent->event, CLOCK_MONOTONIC, on_timer, rounds);
    sd_event_add_defer(host->agent->event, &rounds->turn, on_turn, rounds);
    sd_event_source_set_priority(rounds->turn, SD_EVENT_PRIORITY_IDLE);
    return rounds;
}

void rounds_free(struct rounds *rounds)
{
    sd_event_source_unref(rounds->timer);
    sd_event_source_unref(rounds->turn);
    free(rounds->accounts);
    free(rounds);
}
