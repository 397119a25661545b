#include "agent/service.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <systemd/sd-daemon.h>

#include "agent/agent.h"
#include "agent/bus/server.h"
#include "agent/bus/throttle.h"
#include "agent/guest/guest.h"
#include "agent/history/history.h"
#include "agent/jobs/process.h"
#include "agent/presence/presence.h"
#include "agent/resident.h"
#include "agent/slurm/liaison.h"
#include "agent/state/config.h"
#include "agent/state/journal.h"
#include "common/bus-names.h"
#include "common/log.h"
#include "common/signals.h"
#include "common/timer.h"

/* How long a stopping agent waits for Slurm, which needs several calls for each job. With the most
 * jobs that count, it stays inside the 90 s that systemd allows. */
#define STOP_PATIENCE(jobs) (10 * SEC + MIN(jobs, 256) * SEC / 4)
/* And how long, when all that is left is to tell the head node that it has stopped. */
#define FAREWELL_PATIENCE (2 * SEC)

struct service {
    struct agent agent; /* first, for on_progress() */
    const struct options *options;
    sd_bus *bus;
    int lock, clock;
    sd_event_source *deadline;
    bool taking_leave;
};

static void finish(struct service *service)
{
    struct agent *agent = &service->agent;
    bool unchecked = service->options->release && !agent->sync.known;
    bool left = agent->phase == PHASE_RELEASING && (unchecked || sync_has_claims(&agent->sync));

    if (left)
        log_error("No job is frozen, but Slurm may still hold this node or its jobs (%s). Run "
                  "slurm-yield-agent --release once that is mended.",
                  agent->sync.error ? agent->sync.error : "it does not answer");
    sd_event_exit(agent->event, left ? OUTCOME_FAILED : OUTCOME_DONE);
}

static void on_progress(struct agent *agent)
{
    struct service *service = (struct service *)agent;
    const struct sync *sync = &agent->sync;
    bool checked = sync->known && sync_is_booked(sync, &agent->bookings) && !sync->round;
    bool hopeless = sync->failures > 0 && sync->problem && !sync->round &&
                    (streq(sync->problem, "slurm-config") || streq(sync->problem, "node-unknown"));
    bool released =
        !sync_has_claims(sync) && (checked || (agent->site.node && !service->options->release));

    if (hopeless || (agent->phase == PHASE_DEPARTING ? agent_may_depart(agent)
                                                     : released && sync_is_reported(sync)))
        finish(service);
    else if (agent->phase == PHASE_RELEASING && released && !service->taking_leave) {
        service->taking_leave = true;
        timer_set(service->deadline, clock_usec(CLOCK_MONOTONIC) + FAREWELL_PATIENCE);
    }
}

static int on_deadline(sd_event_source *source, usec_t usec, void *userdata)
{
    finish(userdata);
    return 0;
}

static void wind_down(struct service *service, enum phase phase)
{
    struct agent *agent = &service->agent;

    agent->phase = phase;
    agent->progressed = on_progress;
    agent->sync.wait = agent->sync.failures = 0;
    timer_set(service->deadline, clock_usec(CLOCK_MONOTONIC) + STOP_PATIENCE(agent->ledger.count));
    agent_update(agent);
}

/* For a shutdown that logind has not announced. Nobody waits for the loop any more. */
static bool system_is_stopping(sd_bus *bus)
{
    AUTO_FREE char *state = NULL;

    sd_bus_set_method_call_timeout(bus, SEC);
    return sd_booted() > 0 && sd_bus_is_ready(bus) > 0 &&
           sd_bus_get_property_string(bus, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                                      "org.freedesktop.systemd1.Manager", "SystemState", NULL,
                                      &state) >= 0 &&
           streq(state, "stopping");
}

static void read_settings(struct agent *agent)
{
    text_replace(&agent->settings_problem, NULL);
    if (config_read(agent->config, &agent->settings_problem) < 0)
        log_error("%s", agent->settings_problem);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *userdata)
{
    struct service *service = userdata;
    struct agent *agent = &service->agent;

    if (agent->phase != PHASE_RUNNING)
        return 0;
    if (signal->ssi_signo == SIGUSR2)
        return sd_event_exit(agent->event, OUTCOME_AGAIN);
    if (signal->ssi_signo == SIGHUP) {
        read_settings(agent);
        liaison_restart(agent->liaison);
        agent_reconfigure(agent);
        return 0;
    }
    if (agent->dry_run)
        return sd_event_exit(agent->event, OUTCOME_DONE);

    bool shutdown =
        agent->facts.signs.departure == DEPARTURE_SHUTDOWN || system_is_stopping(service->bus);
    sd_notify(false, "STOPPING=1");
    wind_down(service, shutdown ? PHASE_DEPARTING : PHASE_RELEASING);
    return 0;
}

/* A timer that never rings, but is cancelled when the clock is stepped. */
static int arm_clock(int fd)
{
    return timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
                           &(struct itimerspec){.it_value.tv_sec = TIME_NEVER}, NULL);
}

static int on_clock_step(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    arm_clock(fd);
    agent_reconfigure(userdata);
    return 0;
}

static void on_presence(void *userdata)
{
    struct agent *agent = userdata;

    agent_update(agent);
    if (agent->server)
        server_sources_changed(agent->server);
}

static bool is_owner(uid_t uid, void *userdata)
{
    return owners_include(((struct agent *)userdata)->owners, uid);
}

static bool in_job(pid_t pid, void *userdata)
{
    return process_in_job(pid) || guest_has_process(((struct agent *)userdata)->guest, pid);
}

static int on_name(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    const sd_bus_error *refusal = sd_bus_message_get_error(reply);
    struct agent *agent = userdata;
    uint32_t result = 0;

    if (sd_bus_is_open(sd_bus_message_get_bus(reply)) <= 0 ||
        (!refusal && sd_bus_message_read(reply, "u", &result) > 0 && result == 1))
        return 0;
    log_error("Cannot be %s on the system bus: %s", AGENT_BUS_NAME,
              refusal ? refusal->message : "another agent is");
    return sd_event_exit(agent->event, OUTCOME_FAILED);
}

/* All that was learnt from the bus is void, so the agent begins anew and waits for the next. */
static int on_disconnected(sd_bus_message *signal, void *userdata, sd_bus_error *error)
{
    struct agent *agent = userdata;

    if (agent->phase != PHASE_RUNNING)
        return 0;
    log_warning("The system bus has gone");
    return sd_event_exit(agent->event, OUTCOME_AGAIN);
}

static int open_bus(struct service *service)
{
    const char *address = getenv("DBUS_SYSTEM_BUS_ADDRESS");
    int r = sd_bus_new(&service->bus);

    r = r < 0 ? r
              : sd_bus_set_address(service->bus,
                                   address ? address : "unix:path=/run/dbus/system_bus_socket");
    r = r < 0 ? r : sd_bus_set_bus_client(service->bus, true);
    r = r < 0 ? r : sd_bus_set_watch_bind(service->bus, true);
    r = r < 0 ? r : sd_bus_start(service->bus);
    r = r < 0 ? r
              : sd_bus_attach_event(service->bus, service->agent.event, SD_EVENT_PRIORITY_NORMAL);
    return r < 0 ? r
                 : sd_bus_match_signal_async(service->bus, NULL, "org.freedesktop.DBus.Local", NULL,
                                             "org.freedesktop.DBus.Local", "Disconnected",
                                             on_disconnected, NULL, &service->agent);
}

static int serve(struct service *service)
{
    struct agent *agent = &service->agent;
    const struct presence_host host = {on_presence, is_owner, in_job, agent};

    agent->history = history_new(agent->store);
    service->clock = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
    int r = arm_clock(service->clock) < 0 ? -errno : 0;
    r = r < 0 ? r
              : sd_event_add_io(agent->event, NULL, service->clock, EPOLLIN, on_clock_step, agent);
    r = r < 0 ? r : open_bus(service);
    r = r < 0 ? r
              : presence_new(&agent->presence, agent->event, service->bus, agent->settings, &host);
    if (r < 0)
        return r;

    agent_update(agent);
    r = throttle_attach(service->bus);
    r = r < 0 ? r : server_new(&agent->server, agent, service->bus);
    r = r < 0 ? r
              : sd_bus_request_name_async(service->bus, NULL, AGENT_BUS_NAME, 0, on_name, agent);
    sd_event_set_watchdog(agent->event, true);
    sd_notify(false, "READY=1");
    return r;
}

static const char *folder(const char *variable, const char *usual)
{
    const char *given = getenv(variable);

    return given && given[0] ? given : usual;
}

/* Two agents would each take the other's work for an admin's. */
static int take_lock(struct service *service, const char *runtime)
{
    AUTO_FREE char *path = text_format("%s/lock", runtime);

    service->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (service->lock < 0)
        return log_failure(-errno, path);
    if (flock(service->lock, LOCK_EX | LOCK_NB) == 0)
        return 0;
    log_error("The agent is running. Stopping it releases the node.");
    return -EBUSY;
}

static int open_stores(struct service *service)
{
    struct agent *agent = &service->agent;
    const char *state = folder("STATE_DIRECTORY", "/var/lib/slurm-yield");
    const char *runtime = folder("RUNTIME_DIRECTORY", "/run/slurm-yield");

    agent->runtime = runtime;
    int r = store_new(&agent->store, agent->event, agent->dry_run ? NULL : state);
    if (r < 0)
        return log_failure(r, state);
    r = store_new(&agent->memo, agent->event, agent->dry_run ? NULL : runtime);
    if (r < 0)
        return log_failure(r, runtime);
    return agent->dry_run ? 0 : take_lock(service, runtime);
}

static int start(struct service *service)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR2, 0};
    const struct options *options = service->options;
    struct agent *agent = &service->agent;

    int r = sd_event_new(&agent->event);
    r = r < 0 ? r : signals_watch(agent->event, signals, on_signal, service);
    if (r < 0)
        return log_failure(r, "Cannot start the event loop");
    r = open_stores(service);
    if (r < 0)
        return r;

    /* With a bad file the defaults hold: an owner whose agent refused to start would have none. */
    agent->config = config_new(options->config, agent->store);
    read_settings(agent);
    agent_init(agent);
    service->deadline = timer_new(agent->event, CLOCK_MONOTONIC, on_deadline, service);
    if (options->release) {
        wind_down(service, PHASE_RELEASING);
        return 0;
    }
    r = serve(service);
    stay_resident();
    return r < 0 ? log_failure(r, "Cannot serve the system bus") : 0;
}

enum outcome service_run(const struct options *options)
{
    AUTO_FREE struct service *service = NEW(struct service);

    service->options = options;
    service->agent.dry_run = options->dry_run;
    service->lock = service->clock = -1;

    int r = start(service);
    if (r >= 0) {
        r = sd_event_loop(service->agent.event);
        journal_save(&service->agent);
        if (r != OUTCOME_AGAIN)
            guest_release(service->agent.guest);
    }
    sd_event_source_unref(service->deadline);
    agent_done(&service->agent);
    sd_bus_close_unref(service->bus);
    closep(&service->clock);
    closep(&service->lock);
    return r < 0 ? OUTCOME_FAILED : (enum outcome)r;
}
