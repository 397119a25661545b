#include "agent/presence/processes.h"

#include <dirent.h>
#include <strings.h>

#include "agent/jobs/process.h"
#include "common/util.h"

enum side {
    SIDE_UNKNOWN,
    SIDE_OWNER,
    SIDE_CLUSTER,
    SIDE_KERNEL,
};

struct entry {
    pid_t pid;
    struct process stat;
    enum side side;
    bool reaps_jobs; /* so its children's time is not the owner's */

    clockid_t clock;
    usec_t own, children;                 /* CPU time; the second of children that have ended */
    usec_t own_counted, children_counted; /* how much of that is accounted for */
    usec_t own_taken;                     /* USEC_NEVER once it is known to have ended */
};

struct processes {
    const struct presence_host *host;
    struct entry *all; /* by pid, as /proc lists them */
    size_t count;
    usec_t owner_cpu;
};

static int compare_pid(const void *pid, const void *process)
{
    return *(const pid_t *)pid - ((const struct entry *)process)->pid;
}

static struct entry *find(const struct processes *processes, pid_t pid)
{
    if (processes->count == 0)
        return NULL;
    return bsearch(&pid, processes->all, processes->count, sizeof *processes->all, compare_pid);
}

static bool read_clock(const struct entry *process, usec_t *ret)
{
    struct timespec t;

    if (clock_gettime(process->clock, &t) < 0)
        return false;
    *ret = (usec_t)t.tv_sec * SEC + (usec_t)t.tv_nsec / 1000;
    return true;
}

static bool read_process(pid_t pid, struct entry *ret)
{
    *ret = (struct entry){.pid = pid};
    if (!process_read(&ret->stat, pid))
        return false;
    ret->side = ret->stat.kernel ? SIDE_KERNEL : SIDE_UNKNOWN;
    ret->children = ret->stat.children_cpu * SEC / (usec_t)sysconf(_SC_CLK_TCK);
    return clock_getcpuclockid(pid, &ret->clock) == 0 && read_clock(ret, &ret->own);
}

static bool look_at(pid_t pid, const struct entry *old, struct entry *ret)
{
    usec_t own = 0;

    if (old && read_clock(old, &own) && own == old->own) {
        *ret = *old;
        return true;
    }
    if (!read_process(pid, ret))
        return false;
    ret->own_taken = ret->own;
    if (!old || old->stat.born != ret->stat.born)
        return true;
    if (ret->side == SIDE_UNKNOWN && streq(old->stat.name, ret->stat.name))
        ret->side = old->side;
    if (old->side == SIDE_CLUSTER)
        ret->own_taken = old->own_taken;
    ret->reaps_jobs = old->reaps_jobs;
    ret->own_counted = old->own_counted;
    ret->children_counted = old->children_counted;
    return true;
}

static bool is_slurm(const struct entry *process)
{
    static const char *const daemons[] = {"slurmd", "slurmstepd", "slurmctld", "munged"};

    return process->pid == getpid() ||
           text_lookup(daemons, LENGTH(daemons), process->stat.name) >= 0;
}

/* Descent finds jobs under every kind of tracking, and prologs too. The host knows of the rest:
 * a job's daemons, and logins that Slurm has adopted. */
static enum side side_of(const struct processes *processes, struct entry *process)
{
    const struct entry *ancestor = process;

    if (process->side != SIDE_UNKNOWN)
        return process->side;
    /* Bounded, because numbers that were reused during a scan can form a ring. */
    for (size_t left = processes->count; ancestor && left > 0; left--) {
        if (ancestor->side == SIDE_CLUSTER || is_slurm(ancestor))
            return process->side = SIDE_CLUSTER;
        ancestor = find(processes, ancestor->stat.parent);
    }
    bool in_job = processes->host->in_job(process->pid, processes->host->userdata);
    return process->side = in_job ? SIDE_CLUSTER : SIDE_OWNER;
}

static struct entry *survivor(const struct processes *processes, const struct entry *old)
{
    struct entry *now = find(processes, old->pid);

    return now && now->stat.born == old->stat.born ? now : NULL;
}

/* The whole life of a process that ended is added to its parent's time for children. */
static void discount_ended(const struct processes *old, struct processes *now)
{
    for (size_t i = 0; i < old->count; i++) {
        const struct entry *ended = &old->all[i];
        const struct entry *ancestor = ended;
        struct entry *heir = NULL;

        for (size_t left = old->count; ancestor && !heir && left > 0; left--) {
            heir = survivor(now, ancestor);
            ancestor = find(old, ancestor->stat.parent);
        }
        if (heir && heir->pid != ended->pid)
            heir->children_counted += ended->own + ended->children;
    }
}

static void mark_reapers(struct processes *processes)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct entry *parent = NULL;

        if (streq(processes->all[i].stat.name, "slurmstepd") &&
            (parent = find(processes, processes->all[i].stat.parent)))
            parent->reaps_jobs = true;
    }
}

static usec_t excess(usec_t value, usec_t over)
{
    return value > over ? value - over : 0;
}

static void account(struct processes *processes, bool first)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct entry *process = &processes->all[i];
        usec_t used = excess(process->own, process->own_counted);

        if (process->pid != 1 && !process->reaps_jobs)
            used += excess(process->children, process->children_counted);
        process->own_counted = process->own;
        process->children_counted = process->children;
        if (!first && used > 0 && side_of(processes, process) == SIDE_OWNER)
            processes->owner_cpu += used;
    }
}

void processes_scan(struct processes *processes)
{
    struct processes old = *processes;
    DIR *proc = opendir("/proc");
    size_t room = 0;

    if (!proc)
        return;
    processes->all = NULL;
    processes->count = 0;
    for (const struct dirent *file = NULL; (file = readdir(proc));) {
        pid_t pid = (pid_t)strtol(file->d_name, NULL, 10);

        if (processes->count == room) {
            room += old.count + 64;
            processes->all = must(reallocarray(processes->all, room, sizeof *processes->all));
        }
        if (pid > 0 && look_at(pid, find(&old, pid), &processes->all[processes->count]))
            processes->count++;
    }
    closedir(proc);
    discount_ended(&old, processes);
    mark_reapers(processes);
    account(processes, old.count == 0);
    free(old.all);
}

usec_t processes_owner_cpu(const struct processes *processes)
{
    return processes->owner_cpu;
}

usec_t processes_take_cluster_cpu(struct processes *processes)
{
    usec_t sum = 0;

    for (size_t i = 0; i < processes->count; i++) {
        struct entry *process = &processes->all[i];
        usec_t own = USEC_NEVER;

        if (process->side != SIDE_CLUSTER || process->own_taken == USEC_NEVER)
            continue;
        if (read_clock(process, &own))
            sum += excess(own, process->own_taken);
        process->own_taken = own;
    }
    return sum;
}

bool processes_owner_runs(struct processes *processes, const char *name)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct entry *process = &processes->all[i];

        if (process->stat.state != 'Z' &&
            strncasecmp(process->stat.name, name, sizeof process->stat.name - 1) == 0 &&
            side_of(processes, process) == SIDE_OWNER)
            return true;
    }
    return false;
}

bool processes_job_has_terminal(struct processes *processes, dev_t terminal)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct entry *process = &processes->all[i];

        /* The leader decides, as a slurmd that was started by hand shares a terminal. */
        if (process->stat.terminal == terminal && process->stat.session == process->pid)
            return side_of(processes, process) == SIDE_CLUSTER;
    }
    return false;
}

struct processes *processes_new(const struct presence_host *host)
{
    struct processes *processes = NEW(struct processes);

    processes->host = host;
    return processes;
}

void processes_free(struct processes *processes)
{
    free(processes->all);
    free(processes);
}
