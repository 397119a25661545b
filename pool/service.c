#include "pool/service.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>

#include "common/log.h"
#include "common/signals.h"
#include "common/timer.h"
#include "pool/commands/commands.h"
#include "pool/desktops/duty.h"
#include "pool/margin/duty.h"

#define STOP_PATIENCE (30 * SEC)

static const struct duty *const duties[] = {
    &desktops_duty,
    &errands_duty,
    &margin_duty,
    NULL,
};

struct runner {
    struct service service;
    const char *path;
    void *states[LENGTH(duties)];
    bool stopping;
};

static int read_conf(struct runner *runner)
{
    AUTO_FREE char *error = NULL;
    struct conf conf;
    int r = conf_read(&conf, runner->path, &error);

    if (r < 0) {
        log_error("%s", error);
        return r;
    }
    conf_done(&runner->service.conf);
    runner->service.conf = conf;
    return 0;
}

static void configure(struct runner *runner)
{
    for (size_t i = 0; duties[i]; i++)
        duties[i]->configure(runner->states[i]);
}

static int on_turn(sd_event_source *source, void *userdata)
{
    struct runner *runner = userdata;
    bool done = true;

    for (size_t i = 0; duties[i]; i++)
        done = (!duties[i]->wind_down || duties[i]->wind_down(runner->states[i])) && done;
    return done ? sd_event_exit(runner->service.event, 0) : 0;
}

static int on_deadline(sd_event_source *source, usec_t usec, void *userdata)
{
    log_error("Slurm may still hold nodes or jobs for this service. Its next start mends that.");
    return sd_event_exit(sd_event_source_get_event(source), -ETIMEDOUT);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *userdata)
{
    struct runner *runner = userdata;
    sd_event *event = runner->service.event;

    /* For an upgrade or a reboot, which must not give the desktops to the jobs. */
    if (signal->ssi_signo == SIGUSR2)
        return sd_event_exit(event, 0);
    if (runner->stopping)
        return 0;
    if (signal->ssi_signo == SIGHUP) {
        if (read_conf(runner) == 0)
            configure(runner);
        return 0;
    }
    runner->stopping = true;
    sd_notify(false, "STOPPING=1");
    sd_event_add_time_relative(event, NULL, CLOCK_MONOTONIC, STOP_PATIENCE, 0, on_deadline, NULL);
    return sd_event_add_post(event, NULL, on_turn, runner) < 0 ? -ENOMEM : on_turn(source, runner);
}

static int open_loop(struct runner *runner)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR2, 0};
    int r = sd_event_new(&runner->service.event);

    r = r < 0 ? r : signals_watch(runner->service.event, signals, on_signal, runner);
    return r < 0 ? log_failure(r, "Cannot start the event loop") : 0;
}

/* Two services would each take the other's work for an admin's. */
static int open_store(struct service *service, int *lock)
{
    const char *given = getenv("STATE_DIRECTORY");
    const char *folder = given && given[0] ? given : "/var/lib/slurm-yield-pool";
    AUTO_FREE char *path = text_format("%s/pool.lock", folder);
    int r = store_new(&service->store, service->event, folder);

    if (r < 0)
        return log_failure(r, folder);
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*lock < 0)
        return log_failure(-errno, path);
    if (flock(*lock, LOCK_EX | LOCK_NB) == 0)
        return 0;
    log_error("syield-pool is already running on %s", folder);
    return -EBUSY;
}

static int serve(struct runner *runner)
{
    for (size_t i = 0; duties[i]; i++)
        runner->states[i] = duties[i]->start(&runner->service);
    configure(runner);
    sd_event_set_watchdog(runner->service.event, true);
    sd_notify(false, "READY=1");

    int r = sd_event_loop(runner->service.event);
    store_wait(runner->service.store);
    for (size_t i = 0; duties[i]; i++)
        duties[i]->free(runner->states[i]);
    return r;
}

int command_run(const struct options *options)
{
    struct runner runner = {.path = options->values[OPTION_CONFIG]};
    AUTO_CLOSE int lock = -1;
    int r = read_conf(&runner);

    r = r < 0 ? r : open_loop(&runner);
    r = r < 0 ? r : open_store(&runner.service, &lock);
    r = r < 0 ? r : serve(&runner);
    store_free(runner.service.store);
    sd_event_unref(runner.service.event);
    conf_done(&runner.service.conf);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
