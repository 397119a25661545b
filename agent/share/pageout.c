#include "agent/share/pageout.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "agent/machine.h"
#include "agent/share/members.h"
#include "agent/share/rules.h"
#include "common/worker.h"

/* So much is moved between two looks at whether it is still wanted. */
#define BITE (16 * MIB)

struct pageout {
    const struct share_host *host;
    void (*done)(void *userdata);
    void *userdata;
    struct worker *worker;

    /* While `job` is set, the worker reads these and the loop leaves them alone. */
    uint32_t job;
    uint64_t goal;
    int meminfo;
    char **files; /* memory.reclaim of each step, where there is one */
    size_t file_count;
    struct members members;
    atomic_bool cancelled;
};

static bool is_wanted(struct pageout *pageout)
{
    struct meminfo memory = meminfo_read(&pageout->meminfo);

    return !pageout->cancelled && memory.available < pageout->goal && memory.swap_free >= BITE;
}

static void reclaim(struct pageout *pageout, const char *file)
{
    AUTO_FREE char *bite = text_format("%zu", (size_t)BITE);

    for (int r = 0; r == 0 && is_wanted(pageout);)
        r = file_write(bite, "%s", file);
}

/* Unlike memory.reclaim, this leaves the pages that several processes share. */
static void advise(struct pageout *pageout, pid_t pid)
{
    AUTO_FREE char *path = text_format("/proc/%d/maps", pid);
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    AUTO_FCLOSE FILE *maps = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    while (maps && getline(&line, &size, maps) > 0) {
        char *rest = NULL;
        uintptr_t from = strtoull(line, &rest, 16);
        uintptr_t until = strtoull(rest + 1, &rest, 16);

        for (; starts_with(rest, " rw") && from < until; from += BITE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address of another process */
            struct iovec range = {(void *)from, MIN(BITE, until - from)};

            if (!is_wanted(pageout))
                return;
            if (syscall(SYS_process_madvise, process, &range, 1, MADV_PAGEOUT, 0) < 0)
                break;
        }
    }
}

static void work(void *userdata)
{
    struct pageout *pageout = userdata;

    for (size_t i = 0; i < pageout->file_count; i++)
        reclaim(pageout, pageout->files[i]);
    for (size_t i = 0; i < pageout->members.count && is_wanted(pageout); i++)
        advise(pageout, pageout->members.pids[i]);
}

static void forget_job(struct pageout *pageout)
{
    while (pageout->file_count > 0)
        free(pageout->files[--pageout->file_count]);
    members_done(&pageout->members);
    pageout->job = 0;
}

static void on_finished(void *userdata)
{
    struct pageout *pageout = userdata;

    forget_job(pageout);
    pageout->done(pageout->userdata);
}

void pageout_start(struct pageout *pageout, uint32_t job, uint64_t goal)
{
    const struct steps *steps = pageout->host->agent->steps;
    const struct tasks *tasks = NULL;

    for (size_t at = 0; (tasks = steps_next(steps, job, &at));) {
        AUTO_FREE char *file = unit_holds(pageout->host->unit, tasks->cgroup)
                                   ? text_format("%s/memory.reclaim", tasks->cgroup)
                                   : NULL;

        if (file && access(file, W_OK) == 0)
            APPEND(pageout->files, pageout->file_count) = text_copy(file);
    }
    if (pageout->file_count == 0)
        pageout->members = members_of(steps, job);
    pageout->job = job;
    pageout->goal = goal;
    pageout->cancelled = false;
    worker_start(pageout->worker);
}

uint32_t pageout_job(const struct pageout *pageout)
{
    return pageout->job;
}

void pageout_cancel(struct pageout *pageout)
{
    pageout->cancelled = true;
}

struct pageout *pageout_new(const struct share_host *host, void (*done)(void *userdata),
                            void *userdata)
{
    struct pageout *pageout = NEW(struct pageout);

    pageout->host = host;
    pageout->meminfo = -1;
    pageout->done = done;
    pageout->userdata = userdata;
    pageout->worker = worker_new(host->agent->event, work, on_finished, pageout);
    return pageout;
}

void pageout_free(struct pageout *pageout)
{
    pageout_cancel(pageout);
    worker_free(pageout->worker);
    forget_job(pageout);
    closep(&pageout->meminfo);
    free(pageout->files);
    free(pageout);
}
