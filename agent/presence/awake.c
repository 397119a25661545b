/* Keeps the machine from dozing off, for power.stay_awake.
 *
 * Only a lock on "sleep" stops every desktop and login screen from suspending: GNOME ignores one
 * on "idle", and KDE answers it by never locking the screen. But it would stop the owner too. A
 * machine dozes off long after the last input and is put to sleep right after some, so the lock
 * is held only while nobody uses it. */
#include "agent/presence/inhibitor.h"
#include "common/util.h"

/* Desktops offer no shorter wait than a minute before they suspend. */
#define UNUSED_AFTER (45 * SEC)

struct awake {
    struct inhibitor block;
    bool has_jobs;
    bool waiting; /* for the machine to become unused */
};

static bool should_stay_awake(const struct presence *presence)
{
    enum stay_awake rule = presence->settings->power.stay_awake;

    if (rule == STAY_AWAKE_AUTO)
        rule = battery_is_laptop(presence) ? STAY_AWAKE_JOBS : STAY_AWAKE_ALWAYS;
    if (presence->signs.battery || presence->signs.departure != DEPARTURE_NONE)
        return false;
    return rule == STAY_AWAKE_ALWAYS || (rule == STAY_AWAKE_JOBS && presence->awake->has_jobs);
}

void awake_review(struct presence *presence)
{
    struct activity use = presence->signs.input;

    activity_merge(&use, presence->signs.terminal);
    bool wanted = should_stay_awake(presence) && !use.ongoing;
    bool recent = use.last != 0 && clock_usec(CLOCK_MONOTONIC) - use.last <
                                       within_idle_after(presence, UNUSED_AFTER);

    presence->awake->waiting = wanted && recent && presence->awake->block.logind.owner;
    inhibitor_want(&presence->awake->block, wanted && !recent);
}

void presence_set_jobs(struct presence *presence, bool any)
{
    if (any == presence->awake->has_jobs)
        return;
    presence->awake->has_jobs = any;
    awake_review(presence);
    presence_plan_tick(presence);
}

static bool wants_tick(const struct presence *presence)
{
    return presence->awake->waiting;
}

static void tick(struct presence *presence, usec_t now)
{
    awake_review(presence);
}

static int start(struct presence *presence)
{
    presence->awake = NEW(struct awake);
    presence->awake->block = (struct inhibitor){
        .what = "sleep", .why = "Lent to the cluster until someone uses it", .mode = "block"};
    return inhibitor_start(&presence->awake->block, presence);
}

static void stop(struct presence *presence)
{
    inhibitor_stop(&presence->awake->block);
    free(presence->awake);
}

static bool check(const struct presence *presence, const char **remark)
{
    if (presence->settings->power.stay_awake == STAY_AWAKE_NEVER) {
        *remark = "Off, since power.stay_awake is never";
        return true;
    }

    bool works = inhibitor_works(&presence->awake->block);
    *remark = works ? "The machine does not doze off under a job"
                    : "logind does not keep the machine awake, so it may doze off under a job";
    return works;
}

const struct source awake_source = {.name = "stay-awake",
                                    .start = start,
                                    .stop = stop,
                                    .wants_tick = wants_tick,
                                    .tick = tick,
                                    .check = check};
