#include "agent/presence/processes.h"

#include <dirent.h>
#include <strings.h>

#include "common/util.h"

#define PF_KTHREAD 0x00200000
#define NAME_LENGTH 15

enum side {
    SIDE_UNKNOWN,
    SIDE_OWNER,
    SIDE_CLUSTER,
    SIDE_KERNEL,
};

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_TERMINAL = 7,
    STAT_FLAGS = 9,
    STAT_CHILDREN_USER = 16,
    STAT_CHILDREN_SYSTEM = 17,
    STAT_STARTED = 22,
};

struct process {
    pid_t pid, parent;
    uint64_t started;
    char name[NAME_LENGTH + 1];
    dev_t terminal; /* of the session that it leads */
    bool zombie;
    enum side side;
    bool reaps_jobs; /* so its children's time is not the owner's */

    clockid_t clock;
    usec_t own, children;                 /* CPU time; the second of children that have ended */
    usec_t own_counted, children_counted; /* how much of that is accounted for */
    usec_t own_taken;                     /* USEC_NEVER once it is known to have ended */
};

struct processes {
    const struct presence_host *host;
    struct process *all; /* by pid, as /proc lists them */
    size_t count;
    usec_t owner_cpu;
};

static int compare_pid(const void *pid, const void *process)
{
    return *(const pid_t *)pid - ((const struct process *)process)->pid;
}

static struct process *find(const struct processes *processes, pid_t pid)
{
    if (processes->count == 0)
        return NULL;
    return bsearch(&pid, processes->all, processes->count, sizeof *processes->all, compare_pid);
}

static bool read_clock(const struct process *process, usec_t *ret)
{
    struct timespec t;

    if (clock_gettime(process->clock, &t) < 0)
        return false;
    *ret = (usec_t)t.tv_sec * SEC + (usec_t)t.tv_nsec / 1000;
    return true;
}

static bool read_process(pid_t pid, struct process *ret)
{
    char text[512];
    uint64_t fields[STAT_STARTED + 1];

    if (file_read(text, sizeof text, "/proc/%d/stat", pid) < 0)
        return false;
    /* The name may hold anything, brackets too. */
    const char *name = strchr(text, '(');
    char *rest = strrchr(text, ')');
    if (!name || !rest || strlen(rest) < strlen(") S"))
        return false;

    *ret = (struct process){.pid = pid, .zombie = rest[2] == 'Z'};
    (void)snprintf(ret->name, sizeof ret->name, "%.*s", (int)(rest - name - 1), name + 1);
    rest += strlen(") S");
    for (size_t i = STAT_PARENT; i < LENGTH(fields); i++)
        fields[i] = strtoull(rest, &rest, 10);
    ret->parent = (pid_t)fields[STAT_PARENT];
    ret->terminal = fields[STAT_SESSION] == (uint64_t)pid ? fields[STAT_TERMINAL] : 0;
    ret->started = fields[STAT_STARTED];
    ret->side = fields[STAT_FLAGS] & PF_KTHREAD ? SIDE_KERNEL : SIDE_UNKNOWN;
    ret->children = (fields[STAT_CHILDREN_USER] + fields[STAT_CHILDREN_SYSTEM]) * SEC /
                    (usec_t)sysconf(_SC_CLK_TCK);
    return clock_getcpuclockid(pid, &ret->clock) == 0 && read_clock(ret, &ret->own);
}

static bool look_at(pid_t pid, const struct process *old, struct process *ret)
{
    usec_t own = 0;

    if (old && read_clock(old, &own) && own == old->own) {
        *ret = *old;
        return true;
    }
    if (!read_process(pid, ret))
        return false;
    ret->own_taken = ret->own;
    if (!old || old->started != ret->started)
        return true;
    if (ret->side == SIDE_UNKNOWN && streq(old->name, ret->name))
        ret->side = old->side;
    if (old->side == SIDE_CLUSTER)
        ret->own_taken = old->own_taken;
    ret->reaps_jobs = old->reaps_jobs;
    ret->own_counted = old->own_counted;
    ret->children_counted = old->children_counted;
    return true;
}

static bool is_slurm(const struct process *process)
{
    static const char *const daemons[] = {"slurmd", "slurmstepd", "slurmctld", "munged"};

    return process->pid == getpid() || text_lookup(daemons, LENGTH(daemons), process->name) >= 0;
}

/* Descent finds jobs under every kind of tracking, and prologs too. The host knows of the rest:
 * a job's daemons, and logins that Slurm has adopted. */
static enum side side_of(const struct processes *processes, struct process *process)
{
    const struct process *ancestor = process;

    if (process->side != SIDE_UNKNOWN)
        return process->side;
    /* Bounded, because numbers that were reused during a scan can form a ring. */
    for (size_t left = processes->count; ancestor && left > 0; left--) {
        if (ancestor->side == SIDE_CLUSTER || is_slurm(ancestor))
            return process->side = SIDE_CLUSTER;
        ancestor = find(processes, ancestor->parent);
    }
    bool in_job = processes->host->in_job(process->pid, processes->host->userdata);
    return process->side = in_job ? SIDE_CLUSTER : SIDE_OWNER;
}

static struct process *survivor(const struct processes *processes, const struct process *old)
{
    struct process *now = find(processes, old->pid);

    return now && now->started == old->started ? now : NULL;
}

/* The whole life of a process that ended is added to its parent's time for children. */
static void discount_ended(const struct processes *old, struct processes *now)
{
    for (size_t i = 0; i < old->count; i++) {
        const struct process *ended = &old->all[i];
        const struct process *ancestor = ended;
        struct process *heir = NULL;

        for (size_t left = old->count; ancestor && !heir && left > 0; left--) {
            heir = survivor(now, ancestor);
            ancestor = find(old, ancestor->parent);
        }
        if (heir && heir->pid != ended->pid)
            heir->children_counted += ended->own + ended->children;
    }
}

static void mark_reapers(struct processes *processes)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct process *parent = NULL;

        if (streq(processes->all[i].name, "slurmstepd") &&
            (parent = find(processes, processes->all[i].parent)))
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
        struct process *process = &processes->all[i];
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
    for (const struct dirent *entry = NULL; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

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
        struct process *process = &processes->all[i];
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
        struct process *process = &processes->all[i];

        if (!process->zombie && strncasecmp(process->name, name, NAME_LENGTH) == 0 &&
            side_of(processes, process) == SIDE_OWNER)
            return true;
    }
    return false;
}

bool processes_job_has_terminal(struct processes *processes, dev_t terminal)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct process *process = &processes->all[i];

        if (process->terminal == terminal)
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
