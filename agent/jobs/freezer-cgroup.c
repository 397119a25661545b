/* Freezes through the very file that Slurm uses, so that Slurm's own thaw before a cancel, a
 * requeue or a time limit works. The job's cgroup above it is never frozen: slurmstepd lives there.
 */
#include <fcntl.h>
#include <mntent.h>
#include <signal.h>

#include "agent/jobs/freezer.h"
#include "agent/jobs/process.h"
#include "common/log.h"

/* Where the hierarchy of this v1 controller is mounted, or for NULL that of v2. */
static char *mount_point(const char *controller)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char *found = NULL;

    for (const struct mntent *mount = NULL; mounts && (mount = getmntent(mounts));)
        if (controller ? streq(mount->mnt_type, "cgroup") && hasmntopt(mount, controller)
                       : streq(mount->mnt_type, "cgroup2") && starts_with(mount->mnt_dir, "/sys/"))
            text_replace(&found, mount->mnt_dir);
    if (mounts)
        endmntent(mounts);
    return found;
}

static bool open_control(struct tasks *tasks, const char *controller, const char *path,
                         const char *file)
{
    AUTO_FREE char *mount = mount_point(controller);

    if (!mount)
        return false;
    AUTO_FREE char *cgroup = text_format("%s%s", mount, path);
    AUTO_FREE char *control = text_format("%s/%s", cgroup, file);
    tasks->fd = open(control, O_RDWR | O_CLOEXEC);
    if (tasks->fd < 0)
        return false;
    tasks->cgroup = text_copy(cgroup);
    tasks->control = text_copy(control);
    return true;
}

/* slurmstepd is in job_J, and the tasks in job_J/step_S. */
static bool attach_v1(struct tasks *tasks)
{
    AUTO_FREE char *job = process_cgroup(tasks->daemon, "freezer");

    if (!job || !starts_with(strrchr(job, '/'), "/job_"))
        return false;
    AUTO_FREE char *path = text_format("%s/step_%s", job, tasks->name);
    return open_control(tasks, "freezer", path, "freezer.state");
}

/* slurmstepd is in step_S/slurm, and the tasks under step_S/user. What is above them is named
 * differently from one release to the next. */
static bool attach_v2(struct tasks *tasks)
{
    AUTO_FREE char *own = process_cgroup(tasks->daemon, "");
    char *leaf = own ? strrchr(own, '/') : NULL;

    if (!leaf || !streq(leaf, "/slurm") || !strstr(own, "/step_"))
        return false;
    *leaf = '\0';
    AUTO_FREE char *path = text_format("%s/user", own);
    return open_control(tasks, NULL, path, "cgroup.freeze");
}

static void put(const struct tasks *tasks, const char *word)
{
    /* The cgroup goes a moment before its step does. */
    if (pwrite(tasks->fd, word, strlen(word), 0) < 0 && access(tasks->control, F_OK) == 0)
        log_error("Cannot write %s to %s", word, tasks->control);
}

static void continue_task(pid_t pid, void *userdata)
{
    kill(pid, SIGCONT);
}

static void thaw(const struct tasks *tasks, bool signalled, const char *word)
{
    if (signalled)
        process_each_child(tasks->daemon, continue_task, NULL);
    put(tasks, word);
}

static void freeze_v1(const struct tasks *tasks)
{
    put(tasks, "FROZEN");
}

static void freeze_v2(const struct tasks *tasks)
{
    put(tasks, "1");
}

static void thaw_v1(const struct tasks *tasks, bool signalled)
{
    thaw(tasks, signalled, "THAWED");
}

static void thaw_v2(const struct tasks *tasks, bool signalled)
{
    thaw(tasks, signalled, "0");
}

static unsigned observe(const struct tasks *tasks)
{
    char first = 0;

    if (pread(tasks->fd, &first, 1, 0) != 1)
        return 0;
    return first == 'T' || first == '0' ? TASKS_RUN : TASKS_STOPPED;
}

struct census {
    unsigned all, killed;
};

static void count_killed(pid_t pid, void *userdata)
{
    struct census *census = userdata;
    char status[4096];

    file_read(status, sizeof status, "/proc/%d/status", pid);
    const char *pending = strstr(status, "\nShdPnd:");
    if (!pending)
        return;
    census->all++;
    if (strtoull(pending + strlen("\nShdPnd:"), NULL, 16) & (1ULL << (SIGKILL - 1)))
        census->killed++;
}

/* On v1 even SIGKILL waits for the thaw, and Slurm drains a node whose tasks will not die. */
static bool doomed_v1(const struct tasks *tasks)
{
    AUTO_FREE char *path = text_format("%s/cgroup.procs", tasks->cgroup);
    struct census census = {0};

    process_each_listed(path, count_killed, &census);
    return census.all > 0 && census.killed == census.all;
}

const struct freezer freezer_v1 = {attach_v1, freeze_v1, thaw_v1, observe, .doomed = doomed_v1};
const struct freezer freezer_v2 = {attach_v2, freeze_v2, thaw_v2, observe};
