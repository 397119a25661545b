#include "agent/presence/source.h"
#include "common/log.h"

#define LONGEST_QUIET (5 * SEC)
#define SHORTEST_QUIET (100 * MSEC)

static const struct source *const sources[] = {&reporters_source};

static void gather(struct presence *presence)
{
    struct signs signs = {0};

    for (size_t i = 0; i < LENGTH(sources); i++)
        sources[i]->fill(presence, &signs);
    presence->signs = signs;
}

void presence_update(struct presence *presence)
{
    gather(presence);
    presence->host.changed(presence->host.userdata);
}

static void free_started(struct presence *presence, size_t started)
{
    while (started > 0)
        sources[--started]->stop(presence);
    free(presence);
}

int presence_new(struct presence **ret, sd_event *event, sd_bus *bus,
                 const struct settings *settings, const struct presence_host *host)
{
    struct presence *presence = NEW(struct presence);

    *presence = (struct presence){.event = event, .bus = bus, .settings = settings, .host = *host};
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
    gather(presence);
}

const struct signs *presence_signs(const struct presence *presence)
{
    return &presence->signs;
}

uid_t presence_sitter(const struct presence *presence)
{
    return reporters_latest_user(presence);
}

usec_t presence_quiet_after(const struct presence *presence)
{
    usec_t idle_after = presence->settings->input.idle_after;

    if (idle_after < SHORTEST_QUIET)
        return SHORTEST_QUIET;
    return idle_after < LONGEST_QUIET ? idle_after : LONGEST_QUIET;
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

/* No source speaks to logind yet, so these answer as on a desktop without it. */
const char *presence_unwatched(const struct presence *presence)
{
    return NULL;
}

bool presence_is_desktop_login(struct presence *presence, uid_t uid, pid_t pid)
{
    return false;
}

void presence_set_jobs(struct presence *presence, bool any)
{
}

void presence_let_depart(struct presence *presence)
{
}
