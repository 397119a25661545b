/* Whether one of programs.names runs outside the jobs. */
#include "agent/presence/processes.h"
#include "agent/presence/source.h"
#include "common/util.h"

/* A wrapper can become the program by exec(), long after the last new process. */
#define SCAN_AT_LEAST_EVERY (30 * SEC)

struct programs {
    char *running; /* or NULL */
    long newest_pid;
    usec_t scanned;
};

static long newest_pid(void)
{
    char text[128];

    (void)file_read(text, sizeof text, "/proc/loadavg");
    const char *last_field = strrchr(text, ' ');
    return last_field ? strtol(last_field, NULL, 10) : 0;
}

static void tick(struct presence *presence, usec_t now)
{
    struct programs *programs = presence->programs;
    long newest = newest_pid();
    const char *running = NULL;

    if (!programs->running && newest == programs->newest_pid &&
        now < programs->scanned + SCAN_AT_LEAST_EVERY)
        return;
    programs->newest_pid = newest;
    programs->scanned = now;
    processes_scan(presence->processes);
    STRV_FOREACH (name, presence->settings->programs.names)
        if (!running && processes_owner_runs(presence->processes, *name))
            running = *name;
    if (text_replace(&programs->running, running))
        presence_update(presence);
}

static bool is_on(const struct presence *presence)
{
    char *const *names = presence->settings->programs.names;

    return presence->settings->programs.action != ACTION_LEND && names && *names;
}

static void configure(struct presence *presence)
{
    presence->programs->newest_pid = -1;
    if (!is_on(presence))
        text_replace(&presence->programs->running, NULL);
}

static int start(struct presence *presence)
{
    presence->programs = NEW(struct programs);
    return 0;
}

static void stop(struct presence *presence)
{
    free(presence->programs->running);
    free(presence->programs);
}

static void fill(struct presence *presence, struct signs *signs)
{
    const char *name = presence->programs->running;

    text_cut(signs->program, sizeof signs->program, name ? name : "");
}

static bool check(const struct presence *presence, const char **remark)
{
    if (presence->settings->programs.action == ACTION_LEND)
        *remark = REMARK_OFF;
    else
        *remark = is_on(presence) ? "Looks for programs.names" : "Off, since no program is named";
    return true;
}

const struct source programs_source = {.name = "programs",
                                       .start = start,
                                       .stop = stop,
                                       .configure = configure,
                                       .fill = fill,
                                       .wants_tick = is_on,
                                       .tick = tick,
                                       .check = check};
