#include "agent/share/members.h"

#include <dirent.h>
#include <fts.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "agent/jobs/process.h"
#include "common/util.h"

#define MAX_MEMBERS 65536

/* From linux/ioprio.h, which older systems lack. */
#define IOPRIO_WHO_PROCESS 1
#define IOPRIO_IDLE (3 << 13)
/* The idle class ignores its level, so that is where a thread's earlier policy is noted. */
#define IOPRIO_MARK(policy) (IOPRIO_IDLE + 1 + (policy))

static void add(pid_t pid, void *userdata)
{
    struct members *members = userdata;

    if (members->count < MAX_MEMBERS)
        APPEND(members->pids, members->count) = pid;
}

static void add_cgroups(struct members *members, char *top)
{
    FTS *tree = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);

    if (!tree)
        return;
    for (const FTSENT *entry = NULL; (entry = fts_read(tree));)
        if (streq(entry->fts_name, "cgroup.procs"))
            process_each_listed(entry->fts_path, add, members);
    fts_close(tree);
}

static void add_descendants(struct members *members, pid_t daemon)
{
    size_t next = members->count;

    process_each_child(daemon, add, members);
    while (next < members->count)
        process_each_child(members->pids[next++], add, members);
}

struct members members_of(const struct steps *steps, uint32_t job)
{
    struct members members = {0};
    const struct tasks *tasks = NULL;

    for (size_t at = 0; (tasks = steps_next(steps, job, &at));)
        if (tasks->cgroup)
            add_cgroups(&members, tasks->cgroup);
        else
            add_descendants(&members, tasks->daemon);
    return members;
}

void members_done(struct members *members)
{
    free(members->pids);
    *members = (struct members){0};
}

static void each_thread(pid_t pid, process_visitor visit, void *userdata)
{
    AUTO_FREE char *path = text_format("/proc/%d/task", pid);
    DIR *threads = opendir(path);

    if (!threads)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            visit((pid_t)strtol(entry->d_name, NULL, 10), userdata);
    closedir(threads);
}

static bool is_fair(long policy)
{
    return policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE;
}

/* The policy that the thread had before we lowered it, or -1. */
static int earlier_policy(pid_t thread)
{
    long policy = syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, thread) - IOPRIO_MARK(0);

    return is_fair(policy) ? (int)policy : -1;
}

static void lower_thread(pid_t thread, void *userdata)
{
    int policy = sched_getscheduler(thread) & ~SCHED_RESET_ON_FORK;

    if (!is_fair(policy))
        return;
    if (earlier_policy(thread) < 0)
        syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, thread, IOPRIO_MARK(policy));
    if (policy != SCHED_IDLE)
        sched_setscheduler(thread, SCHED_IDLE, &(struct sched_param){0});
}

static void restore_thread(pid_t thread, void *userdata)
{
    int policy = earlier_policy(thread);

    if (policy < 0)
        return;
    sched_setscheduler(thread, policy, &(struct sched_param){0});
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, thread, 0);
}

void members_rank(const struct members *members, enum rank rank)
{
    bool expendable = rank >= RANK_EXPENDABLE;

    for (size_t i = 0; i < members->count; i++) {
        pid_t pid = members->pids[i];
        char score[16];

        /* slurmstepd starts every task at 0, whatever its own score. */
        file_read(score, sizeof score, "/proc/%d/oom_score_adj", pid);
        if (streq(score, "1000\n") != expendable)
            file_write(expendable ? "1000" : "0", "/proc/%d/oom_score_adj", pid);
        each_thread(pid, rank == RANK_LAST ? lower_thread : restore_thread, NULL);
    }
}

static void count_runnable(pid_t thread, void *userdata)
{
    char line[64];

    /* Not process_read(): that file adds up all the threads each time. */
    file_read(line, sizeof line, "/proc/%d/task/%d/stat", thread, thread);
    const char *name_end = strrchr(line, ')');
    if (name_end && starts_with(name_end, ") R"))
        ((struct cpu_use *)userdata)->runnable++;
}

struct cpu_use members_cpu(const struct members *members)
{
    struct cpu_use use = {0};

    for (size_t i = 0; i < members->count; i++) {
        struct process process;
        clockid_t clock = 0;

        if (!process_read(&process, members->pids[i]) ||
            clock_getcpuclockid(members->pids[i], &clock) != 0)
            continue;
        use.time += clock_usec(clock) + process.children_cpu * SEC / (usec_t)sysconf(_SC_CLK_TCK);
        each_thread(members->pids[i], count_runnable, &use);
    }
    return use;
}

uint64_t members_memory(const struct members *members)
{
    uint64_t kibibytes = 0;

    for (size_t i = 0; i < members->count; i++) {
        char status[4096];

        file_read(status, sizeof status, "/proc/%d/status", members->pids[i]);
        kibibytes += text_number_after(status, "\nRssAnon:") +
                     text_number_after(status, "\nRssShmem:") +
                     text_number_after(status, "\nVmSwap:");
    }
    return kibibytes << 10;
}

void members_kill(const struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        kill(members->pids[i], SIGKILL);
}
