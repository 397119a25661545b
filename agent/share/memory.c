#include "agent/share/memory.h"

#include <sys/param.h>

#include "agent/machine.h"
#include "agent/share/members.h"
#include "agent/share/pageout.h"
#include "agent/share/pressure.h"
#include "agent/share/rules.h"
#include "common/log.h"
#include "common/timer.h"

/* Paused jobs go to swap once less than a fifth of the RAM is available, until a third is. */
#define SWAP_BELOW 5
#define SWAP_UNTIL 3
/* What has not gone to swap at the last try is not tried again for so long. */
#define SWAP_REST (30 * SEC)
/* Under `share`, Slurm would start the next job into the same shortage. */
#define CROWDED_FOR (10 * MINUTE)
/* A job that cannot be requeued stays until an eighth of the reserve is left. Its memory takes a
 * while to come back. */
#define KILL_BELOW 8
#define KILL_REST (10 * SEC)
#define REMEMBERED 64

struct memory {
    const struct share_host *host;
    sd_event_source *timer;
    struct pressure pressure;
    struct pageout *pageout;

    usec_t read_at; /* 0 while there is no job to watch */
    int meminfo;
    struct meminfo last;
    uint64_t fall; /* bytes a second */

    bool swapping;     /* since the first job went to swap in this pause */
    uint32_t swapped;  /* the last job of the pass that is under way, or 0 */
    usec_t swap_after; /* the next pass */

    bool pinned; /* the owner's memory */

    uint32_t victim;
    usec_t kill_after;
    uint32_t crowded_out[REMEMBERED]; /* jobs that did not fit while the machine was lent */
    size_t crowded_count;
};

static uint64_t room_in(struct meminfo memory)
{
    return memory.available + memory.swap_free;
}

static uint64_t reserve_of(const struct memory *memory)
{
    return memory_reserve(memory->last.total, is_lending(memory->host->agent));
}

static bool may_swap(const struct agent *agent, const struct job *job)
{
    return job && must_yield(agent, job) && job->paused_since && !job_is_over(job) && !job->eject;
}

/* Takes the paused jobs one after the other. */
static void swap_next(void *userdata)
{
    struct memory *memory = userdata;
    const struct share_host *host = memory->host;
    struct meminfo now = meminfo_read(&memory->meminfo);
    uint64_t goal = now.total / SWAP_UNTIL;

    EACH_JOB (job, host->agent)
        if (job->id > memory->swapped && may_swap(host->agent, job) && now.available < goal) {
            memory->swapped = job->id;
            memory->swapping = true;
            host->refresh(host->userdata);
            pageout_start(memory->pageout, job->id, goal);
            return;
        }
    if (memory->swapped && now.available < goal)
        memory->swap_after = clock_usec(CLOCK_MONOTONIC) + SWAP_REST;
    memory->swapped = 0;
}

/* A job that is too big for this machine would come back to it for ever. The second time it is left
 * to the kernel, which takes it before any program of the owner's. */
static bool has_had_its_chance(const struct memory *memory, const struct job *job)
{
    for (size_t i = 0; i < REMEMBERED; i++)
        if (memory->crowded_out[i] == job->id && job->view.restarts > 0)
            return is_lending(memory->host->agent);
    return false;
}

static struct job *choose(const struct memory *memory, uint64_t needed, bool movable)
{
    struct agent *agent = memory->host->agent;
    AUTO_FREE struct candidate *candidates = NULL;
    size_t count = 0;

    EACH_JOB (job, agent) {
        if (!must_yield(agent, job) || job_is_over(job) ||
            movable != (job_can_leave(job) && !job->refused) || has_had_its_chance(memory, job))
            continue;
        AUTO_MEMBERS struct members members = members_of(agent->steps, job->id);
        APPEND(candidates, count) = (struct candidate){job, members_memory(&members)};
    }
    return choose_victim(candidates, count, needed, clock_now());
}

/* The kernel would do the same, but only after minutes in which the owner's desktop stands still.
 */
static void kill_one(struct memory *memory, uint64_t needed, usec_t now)
{
    struct job *job = now >= memory->kill_after ? choose(memory, needed, false) : NULL;

    if (!job)
        return;
    log_warning("Memory has run out, and job %u cannot be requeued, so it is killed", job->id);
    AUTO_MEMBERS struct members members = members_of(memory->host->agent->steps, job->id);
    members_kill(&members);
    memory->kill_after = now + KILL_REST;
}

static void evict_one(struct memory *memory, uint64_t needed)
{
    struct agent *agent = memory->host->agent;
    struct job *job = choose(memory, needed, true);
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    if (!job && !is_lending(agent) && room_in(memory->last) < reserve_of(memory) / KILL_BELOW)
        kill_one(memory, needed, now);
    if (!job)
        return;
    log_warning("Memory is running out, so job %u must leave", job->id);
    memory->victim = job->id;
    job->eject = job->eject ? job->eject : CAUSE_MEMORY;
    if (is_lending(agent))
        memory->crowded_out[memory->crowded_count++ % REMEMBERED] = job->id;
    else
        agent->crowded_until = now + CROWDED_FOR;
    agent_update(agent);
}

/* The job that was chosen, until its memory is free or it turns out that it stays. */
static struct job *leaving_job(struct memory *memory)
{
    struct job *job = ledger_find(&memory->host->agent->ledger, memory->victim);

    if (job && job->here && (job_is_over(job) || (job->eject && !job->refused)))
        return job;
    if (job && job->eject == CAUSE_MEMORY)
        job->eject = CAUSE_NONE;
    memory->victim = 0;
    return NULL;
}

static void make_room(struct memory *memory)
{
    struct agent *agent = memory->host->agent;
    struct job *job = leaving_job(memory);
    uint64_t room = room_in(memory->last);
    uint64_t reserve = reserve_of(memory);

    if (!job && room < reserve) {
        evict_one(memory, 2 * reserve - room);
    } else if (job && job_is_over(job) && room < reserve) {
        /* Slurm has it back in the queue, and there is no time for KillWait. */
        AUTO_MEMBERS struct members members = members_of(agent->steps, job->id);
        members_kill(&members);
    } else if (job && job->eject == CAUSE_MEMORY && room >= 2 * reserve) {
        /* The need has passed while the controller was away. */
        job->eject = CAUSE_NONE;
        agent_update(agent);
    }
}

/* The limit is the same for all jobs or for none, so one tells. It may be Slurm's, or the site's on
 * a unit or a slice above. */
static bool jobs_may_swap(const struct share_host *host)
{
    const struct tasks *tasks = NULL;
    char limit[32];

    EACH_JOB (job, host->agent)
        tasks = tasks ? tasks : steps_next(host->agent->steps, job->id, &(size_t){0});

    bool in_unit = tasks && unit_holds(host->unit, tasks->cgroup);
    AUTO_FREE char *cgroup = text_copy(in_unit ? tasks->cgroup : host->unit->folder);
    for (; starts_with(cgroup, CGROUP_ROOT "/"); *strrchr(cgroup, '/') = '\0')
        if (file_read(limit, sizeof limit, "%s/memory.swap.max", cgroup) > 0 &&
            !streq(limit, "max\n"))
            return false;
    return true;
}

/* memory.low gives way before the kernel would kill anything, but the multi-generational LRU hardly
 * heeds it. memory.min never gives way, so it is used only while jobs can go to swap instead. */
static bool must_pin(const struct memory *memory)
{
    const struct unit *unit = memory->host->unit;
    char lru[16];

    return unit->folder && !unit->v1 && memory->last.swap_free > 2 * reserve_of(memory) &&
           memory->last.locked < memory->last.total / 4 &&
           file_read(lru, sizeof lru, "/sys/kernel/mm/lru_gen/enabled") > 0 &&
           strtoul(lru, NULL, 0) != 0 && jobs_may_swap(memory->host);
}

static void schedule(struct memory *memory)
{
    uint64_t room = room_in(memory->last);
    usec_t patience = memory_patience(room - MIN(room, reserve_of(memory)), memory->fall,
                                      is_lending(memory->host->agent) && !memory->victim);

    timer_set(memory->timer,
              patience < TICK ? memory->read_at + patience : next_tick(memory->read_at));
}

static void look(void *userdata)
{
    struct memory *memory = userdata;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    uint64_t before = room_in(memory->last);

    memory->last = meminfo_read(&memory->meminfo);
    uint64_t room = room_in(memory->last);
    memory->fall = (before - MIN(before, room)) * MSEC / MAX((now - memory->read_at) / MSEC, 1);
    memory->read_at = now;
    if (memory->last.total == 0)
        return;

    bool is_short = memory->last.available < memory->last.total / SWAP_BELOW;
    if (is_short && memory->pinned != must_pin(memory))
        memory->host->refresh(memory->host->userdata);
    if (is_short && memory->last.swap_free > 0 && !pageout_job(memory->pageout) &&
        now >= memory->swap_after)
        swap_next(memory);
    make_room(memory);
    schedule(memory);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    look(userdata);
    return 0;
}

/* ConstrainSwapSpace is there to bound a job that runs. A paused one would be requeued for it. */
static void allow_swap(const struct share_host *host, const struct job *job)
{
    const struct tasks *tasks = NULL;

    for (size_t at = 0; (tasks = steps_next(host->agent->steps, job->id, &at));) {
        AUTO_FREE char *cgroup = text_copy(tasks->cgroup ? tasks->cgroup : "");

        for (; unit_holds(host->unit, cgroup); *strrchr(cgroup, '/') = '\0')
            overrides_want(host->overrides, cgroup, "memory.swap.max", "max");
    }
}

static void keep_owners(struct memory *memory)
{
    const struct share_host *host = memory->host;
    struct amount keep = host->agent->settings->keep.memory;
    double bytes = keep.percent ? keep.value / 100 * (double)memory->last.total : keep.value;

    memory->pinned = must_pin(memory);
    if (host->unit->folder && !host->unit->v1)
        overrides_want_at_least(host->overrides, CGROUP_ROOT "/user.slice", "memory.low",
                                (uint64_t)bytes / MIB * MIB);
    if (memory->pinned)
        overrides_want_at_least(host->overrides, CGROUP_ROOT "/user.slice", "memory.min",
                                (uint64_t)bytes / MIB * MIB);
}

void memory_update(struct memory *memory)
{
    const struct agent *agent = memory->host->agent;
    bool any = false;
    bool any_paused = false;

    EACH_JOB (job, agent) {
        any = any || must_yield(agent, job);
        any_paused = any_paused || may_swap(agent, job);
        if (memory->swapping && may_swap(agent, job))
            allow_swap(memory->host, job);
    }
    if (!any_paused) {
        memory->swapping = false;
        memory->swap_after = 0;
    }
    if (!may_swap(agent, ledger_find(&agent->ledger, pageout_job(memory->pageout))))
        pageout_cancel(memory->pageout);
    leaving_job(memory);

    pressure_watch(&memory->pressure,
                   any && memory->host->unit->folder ? "/proc/pressure/memory" : NULL);
    if (!any) {
        memory->read_at = memory->fall = 0;
        timer_set(memory->timer, USEC_NEVER);
        return;
    }
    if (memory->read_at == 0) {
        memory->last = meminfo_read(&memory->meminfo);
        memory->read_at = clock_usec(CLOCK_MONOTONIC);
    }
    keep_owners(memory);
    schedule(memory);
}

struct memory *memory_new(const struct share_host *host)
{
    struct memory *memory = NEW(struct memory);

    memory->host = host;
    memory->meminfo = -1;
    memory->timer = timer_new(host->agent->event, CLOCK_MONOTONIC, on_timer, memory);
    /* Something has waited for memory for 10 ms out of 500. */
    memory->pressure = (struct pressure){host->agent->event, "some 10000 500000", look, memory};
    memory->pageout = pageout_new(host, swap_next, memory);
    return memory;
}

void memory_free(struct memory *memory)
{
    pageout_free(memory->pageout);
    pressure_watch(&memory->pressure, NULL);
    sd_event_source_unref(memory->timer);
    closep(&memory->meminfo);
    free(memory);
}
