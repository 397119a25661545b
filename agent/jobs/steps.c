#include "agent/jobs/steps.h"

#include <dirent.h>
#include <errno.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "agent/jobs/step.h"
#include "common/log.h"
#include "common/timer.h"

/* A step that has no cgroup by then is stopped by signals; a socket with no daemon is a leftover.
 */
#define ATTACH_PATIENCE (10 * SEC)

struct steps {
    sd_event *event;
    struct ledger *ledger;
    void (*changed)(void *userdata);
    void *userdata;
    bool news;

    char *node, *spool;
    bool cgroups;
    char *problem;
    int inotify, spool_watch;
    sd_event_source *inotify_source, *timer;
    usec_t rest_until; /* checks take a tenth of the time at most */

    struct step *list;
    size_t count;
};

#define EACH_STEP(item, steps)                                                                     \
    for (struct step *item = (steps)->list; (item) < (steps)->list + (steps)->count; (item)++)

static struct job *job_of(const struct steps *steps, const struct step *step)
{
    return step->tasks.daemon ? ledger_find(steps->ledger, step->tasks.job) : NULL;
}

static void release(struct steps *steps, struct step *step)
{
    if (step->watch >= 0)
        inotify_rm_watch(steps->inotify, step->watch);
    sd_event_source_disable_unref(step->exit);
    closep(&step->tasks.fd);
    free(step->tasks.cgroup);
    free(step->tasks.control);
    free(step->socket);
}

static void drop(struct steps *steps, struct step *step)
{
    struct job *job = job_of(steps, step);

    step_let_go(step);
    release(steps, step);
    *step = steps->list[--steps->count];
    if (!job)
        return;
    EACH_STEP (other, steps)
        if (job_of(steps, other) == job)
            return;
    job->here = false;
    job->look_at = 0;
    steps->news = true;
}

static void announce(struct steps *steps);

static int on_daemon_exit(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct steps *steps = userdata;

    EACH_STEP (step, steps)
        if (step->exit == source) {
            drop(steps, step);
            break;
        }
    announce(steps);
    return 0;
}

/* The kernel names whoever listens on the socket, so no user can pose as a step. */
static pid_t find_daemon(const char *spool, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct ucred peer = {0};

    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", spool, name);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return 0;
    return peer.pid;
}

static void meet(struct steps *steps, struct step *step)
{
    pid_t daemon = find_daemon(steps->spool, step->socket);
    int pidfd = daemon ? (int)syscall(SYS_pidfd_open, daemon, 0) : -1;

    if (!daemon)
        return;
    if (sd_event_add_io(steps->event, &step->exit, pidfd, EPOLLIN, on_daemon_exit, steps) >= 0)
        sd_event_source_set_io_fd_own(step->exit, true);
    else
        closep(&pidfd);
    step->tasks.daemon = daemon;

    struct job *job = ledger_get(steps->ledger, step->tasks.job);
    if (job_is_over(job))
        job->view.state = SEEN_NOTHING;
    if (!job->here || job->view.state == SEEN_NOTHING)
        job->look_at = 0;
    job->here = steps->news = true;
}

static void attach(struct steps *steps, struct step *step, usec_t now)
{
    const struct freezer *freezers[] = {&freezer_v1, &freezer_v2, &freezer_signals};
    size_t first = steps->cgroups ? 0 : 2;
    size_t end = steps->cgroups && now < step->stirred + ATTACH_PATIENCE ? 2 : 3;

    if (!step->tasks.daemon)
        meet(steps, step);
    for (size_t i = first; i < end && step->tasks.daemon && !step->freezer; i++)
        if (freezers[i]->attach(&step->tasks))
            step->freezer = freezers[i];
    if (!step->freezer)
        return;

    if (step->tasks.control)
        step->watch = inotify_add_watch(steps->inotify, step->tasks.control, IN_MODIFY);
    else if (steps->cgroups)
        log_warning("Step %u.%s has no cgroup, so signals will stop it", step->tasks.job,
                    step->tasks.name);
    step->seen = step->freezer->observe(&step->tasks);
    step->unsure = step->seen & TASKS_STOPPED;
    steps->news = true;
}

/* NODE_JOB.STEP, with .COMPONENT for a heterogeneous step. */
static bool parse_socket(struct tasks *tasks, const char *node, const char *name)
{
    static const char *const special[] = {"interactive", "batch", "extern"};
    const unsigned long first_special = 0xfffffffa;
    const char *id = starts_with(name, node);
    char *rest = NULL;

    if (!id || *id != '_')
        return false;
    tasks->job = (uint32_t)strtoul(id + 1, &rest, 10);
    if (tasks->job == 0 || *rest != '.')
        return false;

    unsigned long step = strtoul(rest + 1, &rest, 10);
    if (step >= first_special && step - first_special < LENGTH(special))
        (void)snprintf(tasks->name, sizeof tasks->name, "%s", special[step - first_special]);
    else
        (void)snprintf(tasks->name, sizeof tasks->name, "%lu%s%.8s", step, *rest ? "+" : "",
                       *rest ? rest + 1 : "");
    return true;
}

static struct step *find_socket(const struct steps *steps, const char *name)
{
    EACH_STEP (step, steps)
        if (streq(step->socket, name))
            return step;
    return NULL;
}

static void add(struct steps *steps, const char *name, usec_t now)
{
    struct step step = {.tasks = {.node = steps->node, .fd = -1}, .watch = -1, .stirred = now};

    if (find_socket(steps, name) || !parse_socket(&step.tasks, steps->node, name))
        return;
    step.socket = text_copy(name);
    attach(steps, &step, now);
    APPEND(steps->list, steps->count) = step;
}

static void scan(struct steps *steps, usec_t now)
{
    steps->spool_watch =
        inotify_add_watch(steps->inotify, steps->spool,
                          IN_CREATE | IN_DELETE | IN_ONLYDIR | (steps->cgroups ? 0 : IN_OPEN));
    DIR *folder = steps->spool_watch < 0 ? NULL : opendir(steps->spool);
    AUTO_FREE char *problem =
        folder ? NULL : text_format("Cannot watch %s for jobs: %s", steps->spool, strerror(errno));

    steps->news |= text_replace(&steps->problem, problem);
    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        add(steps, entry->d_name, now);
    closedir(folder);
}

static void enforce(struct steps *steps, struct step *step, usec_t now)
{
    struct job *job = job_of(steps, step);

    if (job && step_enforce(step, job, now)) {
        job->look_at = 0;
        steps->news = true;
    }
}

static void schedule(struct steps *steps, usec_t now)
{
    usec_t next = steps->problem ? next_tick(now) : USEC_NEVER;

    EACH_STEP (step, steps)
        next = MIN(next, step_next_check(step, now));
    timer_set(steps->timer, MAX(next, steps->rest_until));
}

static void announce(struct steps *steps)
{
    if (steps->news) {
        steps->news = false;
        steps->changed(steps->userdata);
    }
    schedule(steps, clock_usec(CLOCK_MONOTONIC));
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct steps *steps = userdata;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    usec_t cpu = clock_usec(CLOCK_THREAD_CPUTIME_ID);

    if (steps->problem)
        scan(steps, now);
    for (size_t i = steps->count; i-- > 0;) {
        struct step *step = &steps->list[i];

        if (step->freezer && step_next_check(step, now) != USEC_NEVER)
            enforce(steps, step, now);
        else if (!step->freezer)
            attach(steps, step, now);
        if (!step->freezer && now > step->stirred + 2 * ATTACH_PATIENCE)
            drop(steps, step);
    }
    steps->rest_until = now + 10 * (clock_usec(CLOCK_THREAD_CPUTIME_ID) - cpu);
    announce(steps);
    return 0;
}

static void on_spool_event(struct steps *steps, const struct inotify_event *event, usec_t now)
{
    struct step *gone = event->mask & IN_DELETE ? find_socket(steps, event->name) : NULL;

    if (gone)
        drop(steps, gone);
    if (event->mask & IN_CREATE)
        add(steps, event->name, now);
    if (event->mask & IN_IGNORED)
        scan(steps, now);
    /* slurmd lists the folder before it has any step signalled. */
    if ((event->mask & IN_OPEN) && event->len == 0)
        EACH_STEP (step, steps)
            step->stirred = step->freezer ? now : step->stirred;
}

static int on_inotify(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    _Alignas(struct inotify_event) char buffer[4096];
    struct steps *steps = userdata;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    ssize_t length = read(fd, buffer, sizeof buffer);

    for (const char *at = buffer; at < buffer + length;) {
        const struct inotify_event *event = (const struct inotify_event *)at;
        bool overflow = event->mask & IN_Q_OVERFLOW;

        at += sizeof *event + event->len;
        if (overflow)
            scan(steps, now);
        else if (event->wd == steps->spool_watch)
            on_spool_event(steps, event, now);
        EACH_STEP (step, steps)
            if (overflow || step->watch == event->wd)
                enforce(steps, step, now);
    }
    announce(steps);
    return 0;
}

struct steps *steps_new(sd_event *event, struct ledger *ledger, void (*changed)(void *userdata),
                        void *userdata)
{
    struct steps *steps = NEW(struct steps);

    *steps = (struct steps){event, ledger, changed, userdata, .spool_watch = -1};
    steps->timer = timer_new(event, CLOCK_MONOTONIC, on_timer, steps);
    steps->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    sd_event_add_io(event, &steps->inotify_source, steps->inotify, EPOLLIN, on_inotify, steps);
    return steps;
}

void steps_free(struct steps *steps)
{
    if (!steps)
        return;
    EACH_STEP (step, steps)
        release(steps, step);
    sd_event_source_unref(steps->timer);
    sd_event_source_unref(steps->inotify_source);
    closep(&steps->inotify);
    free(steps->list);
    free(steps->node);
    free(steps->spool);
    free(steps->problem);
    free(steps);
}

void steps_watch(struct steps *steps, const char *node, const char *spool, bool cgroups)
{
    if (steps->node && streq(steps->node, node) && streq(steps->spool, spool) &&
        steps->cgroups == cgroups)
        return;
    while (steps->count > 0)
        drop(steps, steps->list);
    if (steps->spool_watch >= 0)
        inotify_rm_watch(steps->inotify, steps->spool_watch);
    text_replace(&steps->node, node);
    text_replace(&steps->spool, spool);
    steps->cgroups = cgroups;
    scan(steps, clock_usec(CLOCK_MONOTONIC));
}

const char *steps_problem(const struct steps *steps)
{
    return steps->problem;
}

void steps_grip(struct steps *steps, usec_t now)
{
    EACH_STEP (step, steps) {
        struct job *job = job_of(steps, step);

        if (job)
            step_grip(step, job, now);
    }
    schedule(steps, now);
}

const struct tasks *steps_next(const struct steps *steps, uint32_t job, size_t *at)
{
    while (*at < steps->count) {
        const struct step *step = &steps->list[(*at)++];

        if (step->freezer && step->tasks.job == job)
            return &step->tasks;
    }
    return NULL;
}
