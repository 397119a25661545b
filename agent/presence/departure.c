/* Makes logind wait with sleep and shutdown until Slurm has been told. logind announces a shutdown
 * before it stops any service, so slurmd and the network are still up. */
#include "agent/presence/inhibitor.h"
#include "agent/presence/logins.h"
#include "common/util.h"

struct departure_watch {
    struct inhibitor delay;
    enum departure departure;
};

static void come_back(struct presence *presence)
{
    presence->departure->departure = DEPARTURE_NONE;
    /* Afresh, since logind refuses the lock to an agent that starts during a departure. */
    inhibitor_want(&presence->departure->delay, false);
    inhibitor_want(&presence->departure->delay, true);
}

static void on_signal(sd_bus_message *signal, void *userdata)
{
    struct presence *presence = ((struct inhibitor *)userdata)->presence;
    struct departure_watch *watch = presence->departure;
    bool sleep = sd_bus_message_is_signal(signal, LOGIND_MANAGER, "PrepareForSleep");
    int begins = false;

    if ((!sleep && !sd_bus_message_is_signal(signal, LOGIND_MANAGER, "PrepareForShutdown")) ||
        sd_bus_message_read(signal, "b", &begins) < 0)
        return;
    if (begins)
        watch->departure = sleep ? DEPARTURE_SLEEP : DEPARTURE_SHUTDOWN;
    else
        come_back(presence);
    presence_update(presence);
}

void presence_let_depart(struct presence *presence)
{
    if (presence->departure->departure != DEPARTURE_NONE)
        inhibitor_want(&presence->departure->delay, false);
}

static int start(struct presence *presence)
{
    struct departure_watch *watch = presence->departure = NEW(struct departure_watch);

    watch->delay = (struct inhibitor){
        .what = "sleep:shutdown",
        .why = "Handing the cluster's jobs back to Slurm",
        .mode = "delay",
        .wanted = true,
        /* A new logind would never call off what the last one announced. */
        .logind_started = come_back,
        .logind = {.signalled = on_signal, .match = "interface='" LOGIND_MANAGER "'"},
    };
    return inhibitor_start(&watch->delay, presence);
}

static void stop(struct presence *presence)
{
    inhibitor_stop(&presence->departure->delay);
    free(presence->departure);
}

static void fill(struct presence *presence, struct signs *signs)
{
    signs->departure = presence->departure->departure;
}

static bool check(const struct presence *presence, const char **remark)
{
    bool works = inhibitor_works(&presence->departure->delay);

    *remark = works ? "Jobs are requeued before sleep and shutdown"
                    : "logind does not wait for the agent, so jobs are lost to sleep and shutdown";
    return works;
}

const struct source departure_source = {
    .name = "sleep", .start = start, .stop = stop, .fill = fill, .check = check};
