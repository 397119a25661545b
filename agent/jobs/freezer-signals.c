/* Stops a step with SIGSTOP, where Slurm tracks it by its process tree alone. */
#include <signal.h>

#include "agent/jobs/freezer.h"
#include "agent/jobs/process.h"
#include "common/time/clock.h"
#include "common/util.h"

/* One look at the orphans serves all the steps of one pass. */
#define ORPHANS_VALID (10 * MSEC)
#define MAX_WALK 65536

struct walk {
    const struct tasks *tasks;
    int signal; /* 0 only looks */
    bool by_group;
    unsigned seen;
    pid_t signalled; /* last, as kill() takes it */
    pid_t *queue;
    size_t count;
};

static void enqueue(pid_t pid, void *userdata)
{
    struct walk *walk = userdata;

    if (walk->count < MAX_WALK)
        APPEND(walk->queue, walk->count) = pid;
}

/* A signal to a group cannot be outrun by a fork. slurmstepd's own group must go on. */
static pid_t addressee(const struct walk *walk, pid_t pid)
{
    pid_t group = walk->by_group ? getpgid(pid) : 0;

    return group > 1 && group != getpgid(walk->tasks->daemon) ? -group : pid;
}

static void signal_process(struct walk *walk, pid_t pid)
{
    pid_t to = addressee(walk, pid);

    if (to != walk->signalled)
        kill(to, walk->signal);
    walk->signalled = to;
}

/* A shell with job control takes a command that stops for finished, and goes on to the next. So it
 * must stand still first, and the command is left to the next pass, a millisecond later. */
static bool is_watched(const struct process *process)
{
    struct process shell;

    if (!process_read(&shell, process->parent) || shell.group == process->group ||
        shell.session != process->session || (shell.state != 'R' && shell.state != 'S'))
        return false;

    size_t length = strlen(shell.name);
    return length >= 2 && streq(shell.name + length - 2, "sh") && kill(process->parent, 0) == 0;
}

/* Parents come first, so that each has stopped forking before its children are listed. */
static unsigned run(struct walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        pid_t pid = walk->queue[i];
        struct process process;

        if (!process_read(&process, pid))
            continue;
        if (process.state == 'T' || process.state == 't')
            walk->seen |= TASKS_STOPPED;
        else if (process.state == 'R' || process.state == 'S')
            walk->seen |= TASKS_RUN;

        if (walk->signal == SIGSTOP && is_watched(&process))
            continue;
        if (walk->signal == SIGSTOP)
            signal_process(walk, pid);
        process_each_child(pid, enqueue, walk);
    }
    /* Children go on first, so that no shell finds its command stopped. */
    for (size_t i = walk->count; walk->signal == SIGCONT && i-- > 0;)
        signal_process(walk, walk->queue[i]);
    free(walk->queue);
    return walk->seen;
}

static unsigned walk_tree(const struct tasks *tasks, int signal)
{
    struct walk walk = {.tasks = tasks, .signal = signal, .by_group = true};

    process_each_child(tasks->daemon, enqueue, &walk);
    return run(&walk);
}

struct orphan {
    pid_t pid;
    struct process process;
    bool asked; /* its environment has been read */
    uint32_t job;
};

static struct {
    pid_t reaper;
    usec_t listed_at;
    struct orphan *list;
    size_t count;
} orphans;

static void list_orphan(pid_t pid, void *userdata)
{
    struct orphan orphan = {.pid = pid};

    if (process_read(&orphan.process, pid) && !streq(orphan.process.name, "slurmstepd"))
        APPEND(orphans.list, orphans.count) = orphan;
}

/* A daemon that a job starts is adopted by whoever adopted slurmstepd. It still has the step's
 * session or the job's environment, unless it has taken the trouble to shed both. */
static void sweep(const struct tasks *tasks, bool stop)
{
    struct walk walk = {.tasks = tasks, .signal = stop ? SIGSTOP : SIGCONT};

    if (orphans.reaper != tasks->reaper ||
        clock_usec(CLOCK_MONOTONIC) > orphans.listed_at + ORPHANS_VALID) {
        orphans.count = 0;
        orphans.reaper = tasks->reaper;
        process_each_child(tasks->reaper, list_orphan, NULL);
        orphans.listed_at = clock_usec(CLOCK_MONOTONIC);
    }
    for (struct orphan *orphan = orphans.list; orphan < orphans.list + orphans.count; orphan++) {
        if (orphan->process.born < tasks->born)
            continue;
        if (!orphan->asked)
            orphan->job = process_job(orphan->pid, tasks->node);
        orphan->asked = true;
        if (orphan->job == tasks->job || orphan->process.session == tasks->session)
            enqueue(orphan->pid, &walk);
    }
    run(&walk);
}

static bool attach(struct tasks *tasks)
{
    struct process daemon;

    if (!process_read(&daemon, tasks->daemon))
        return false;
    tasks->reaper = daemon.parent;
    tasks->session = daemon.session;
    tasks->born = daemon.born;
    return true;
}

static void freeze(const struct tasks *tasks)
{
    walk_tree(tasks, SIGSTOP);
}

static void thaw(const struct tasks *tasks, bool signalled)
{
    walk_tree(tasks, SIGCONT);
}

static unsigned observe(const struct tasks *tasks)
{
    return walk_tree(tasks, 0);
}

const struct freezer freezer_signals = {attach, freeze, thaw, observe, .sweep = sweep};
