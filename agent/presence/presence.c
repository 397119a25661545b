#include "agent/presence/processes.h"
#include "agent/presence/source.h"
#include "common/log.h"

#define LONGEST_QUIET (5 * SEC)
#define SHORTEST_QUIET (100 * MSEC)

static const struct source *const sources[] = {
    &reporters_source, &evdev_source,   &logins_source,    &terminals_source, &load_source,
    &programs_source,  &battery_source, &departure_source, &awake_source,
};

static void gather(struct presence *presence)
{
    struct signs signs = {0};

    for (size_t i = 0; i < LENGTH(sources); i++)
        if (sources[i]->fill)
            sources[i]->fill(presence, &signs);
    presence->signs = signs;
}

static bool wants_tick(const struct presence *presence, const struct source *source)
{
    return source->wants_tick && source->wants_tick(presence);
}

void presence_plan_tick(struct presence *presence)
{
    if (sd_event_source_get_enabled(presence->tick, NULL) > 0)
        return;
    for (size_t i = 0; i < LENGTH(sources); i++)
        if (wants_tick(presence, sources[i])) {
            timer_set(presence->tick, next_tick(clock_usec(CLOCK_MONOTONIC)));
            return;
        }
}

static int on_tick(sd_event_source *timer, uint64_t due, void *userdata)
{
    struct presence *presence = userdata;

    for (size_t i = 0; i < LENGTH(sources); i++)
        if (wants_tick(presence, sources[i]))
            sources[i]->tick(presence, clock_usec(CLOCK_MONOTONIC));
    presence_plan_tick(presence);
    return 0;
}

void presence_update(struct presence *presence)
{
    gather(presence);
    presence->host.changed(presence->host.userdata);
    awake_review(presence);
    presence_plan_tick(presence);
}

static void free_started(struct presence *presence, size_t started)
{
    while (started > 0)
        sources[--started]->stop(presence);
    sd_event_source_unref(presence->tick);
    processes_free(presence->processes);
    free(presence);
}

int presence_new(struct presence **ret, sd_event *event, sd_bus *bus,
                 const struct settings *settings, const struct presence_host *host)
{
    struct presence *presence = NEW(struct presence);

    *presence = (struct presence){.event = event, .bus = bus, .settings = settings, .host = *host};
    presence->processes = processes_new(&presence->host);
    presence->tick = timer_new(event, CLOCK_MONOTONIC, on_tick, presence);
    for (size_t i = 0; i < LENGTH(sources); i++) {
        int r = sources[i]->start(presence);

        if (r < 0) {
            log_error("Cannot start the presence source %s: %s", sources[i]->name, strerror(-r));
            free_started(presence, i + 1);
            return r;
        }
    }
    presence_reconfigure(presence);
    *ret = presence;
    return 0;
}

void presence_free(struct presence *presence)
{
    if (presence)
        free_started(presence, LENGTH(sources));
}

void presence_reconfigure(struct presence *presence)
{
    for (size_t i = 0; i < LENGTH(sources); i++)
        if (sources[i]->configure)
            sources[i]->configure(presence);
    gather(presence);
    awake_review(presence);
    /* What is sampled should not wait for a tick to show under the new settings. */
    timer_set(presence->tick, 0);
}

const struct signs *presence_signs(const struct presence *presence)
{
    return &presence->signs;
}

usec_t presence_quiet_after(const struct presence *presence)
{
    usec_t quiet_after = within_idle_after(presence, LONGEST_QUIET);

    return quiet_after < SHORTEST_QUIET ? SHORTEST_QUIET : quiet_after;
}

int presence_append_sources(const struct presence *presence, sd_bus_message *message)
{
    int r = sd_bus_message_open_container(message, 'a', "(sbs)");

    for (size_t i = 0; r >= 0 && i < LENGTH(sources); i++) {
        const char *remark = "";
        bool works = sources[i]->check(presence, &remark);

        r = sd_bus_message_append(message, "(sbs)", sources[i]->name, works, remark);
    }
    return r < 0 ? r : sd_bus_message_close_container(message);
}
