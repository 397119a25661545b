#include "agent/slurm/liaison.h"

#include <sys/param.h>

#include "agent/jobs/steps.h"
#include "agent/slurm/head.h"
#include "agent/state/journal.h"
#include "common/log.h"
#include "common/slurm/link.h"
#include "common/slurm/protocol.h"
#include "common/store.h"

/* libslurm waits a minute for a missing slurm.conf; the owner should hear of it sooner. */
#define HELLO_PATIENCE (10 * SEC)
/* Beyond libslurm's own timeouts, which tell more. */
#define ROUND_PATIENCE (3 * MINUTE)

struct liaison {
    struct agent *agent;
    struct link *link;
    bool greeting, greeted, outdated;
    char *logged;
    struct head head;
};

static void take_site(struct agent *agent, json_t *answer)
{
    struct site *site = &agent->site;

    if (text_replace(&site->node, json_text(answer, "node")))
        log_info("This machine is the node %s", site->node);
    text_replace(&site->spool, json_text(answer, "spool"));
    site->cgroups = strstr(json_text(answer, "tracking"), "cgroup");
    site->kill_wait = (usec_t)json_number_at(answer, "kill_wait") * SEC;
    steps_watch(agent->steps, site->node, site->spool, site->cgroups);
    sync_forget(&agent->sync);
}

static void on_answer(json_t *answer, void *userdata)
{
    struct liaison *liaison = userdata;
    struct agent *agent = liaison->agent;
    struct sync *sync = &agent->sync;
    usec_t now = clock_usec(CLOCK_MONOTONIC);
    time_t max_time = sync->max_time;

    if (liaison->greeting) {
        if (json_flag(answer, "lost"))
            json_object_set_new(answer, "problem", json_string("slurm-config"));
        liaison->greeting = false;
        liaison->greeted = !sync_failed(sync, answer, now);
        if (liaison->greeted)
            take_site(agent, answer);
    } else {
        sync_end(sync, answer, now);
    }
    bool ordered = head_listen(&liaison->head, agent, answer);
    agent->calendar_changed |= max_time != sync->max_time;
    /* The cure for a failure may lie in a changed slurm.conf. A refused reservation is not counted
     * as one: a new child would try it again at once. */
    liaison->outdated |= json_object_get(answer, "problem") && sync->failures > 0;

    if (text_replace(&liaison->logged, sync->error) && sync->error)
        log_warning("%s", sync->error);
    if (ordered)
        agent_reconfigure(agent);
    else
        agent_update(agent);
}

static void on_recorded(int error, void *userdata)
{
    struct liaison *liaison = userdata;

    /* Unrecorded, a crash would forget the call; unsent, the job would lose its time for sure. */
    link_ask(liaison->link, json_incref(liaison->agent->sync.round), ROUND_PATIENCE);
}

void liaison_run(struct liaison *liaison, usec_t now, usec_t *next)
{
    struct agent *agent = liaison->agent;
    struct sync *sync = &agent->sync;
    const char *name = agent->settings->node.name;

    head_report(&liaison->head, agent);
    if (liaison->greeting || sync->round)
        return;
    if (liaison->outdated)
        link_reset(liaison->link);
    liaison->greeted = liaison->greeted && !liaison->outdated;
    liaison->outdated = false;

    if (now < sync->wait) {
        *next = MIN(*next, sync->wait);
    } else if (!liaison->greeted) {
        liaison->greeting = true;
        link_ask(liaison->link, json_pack("{ss}", "hello", name ? name : ""), HELLO_PATIENCE);
    } else if (sync_begin(sync, agent->site.node, &agent->plan, &agent->bookings, now, next)) {
        if (sync_needs_record(sync)) {
            journal_save(agent);
            store_flush(agent->memo, on_recorded, liaison);
        } else {
            on_recorded(0, liaison);
        }
    }
}

void liaison_restart(struct liaison *liaison)
{
    liaison->outdated = true;
    liaison->agent->sync.wait = 0;
}

struct liaison *liaison_new(struct agent *agent)
{
    struct liaison *liaison = NEW(struct liaison);

    liaison->agent = agent;
    liaison->link = link_new(agent->event, on_answer, liaison);
    head_load(&liaison->head, agent);
    return liaison;
}

void liaison_free(struct liaison *liaison)
{
    if (!liaison)
        return;
    link_free(liaison->link);
    head_done(&liaison->head);
    free(liaison->logged);
    free(liaison);
}
