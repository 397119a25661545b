#include "agent/agent.h"

#include <sys/param.h>

#include "agent/bus/server.h"
#include "agent/guest/guest.h"
#include "agent/history/history.h"
#include "agent/jobs/steps.h"
#include "agent/presence/presence.h"
#include "agent/share/share.h"
#include "agent/slurm/liaison.h"
#include "agent/state/config.h"
#include "agent/state/journal.h"
#include "common/log.h"
#include "common/slurm/protocol.h"
#include "common/timer.h"

static void gather_facts(struct agent *agent, struct now now)
{
    struct facts *facts = &agent->facts;
    enum departure departure = facts->signs.departure;
    uid_t sitter = agent->presence ? presence_sitter(agent->presence) : NO_USER;

    if (agent->presence)
        facts->signs = *presence_signs(agent->presence);
    if (agent->phase == PHASE_DEPARTING)
        facts->signs.departure = DEPARTURE_SHUTDOWN;
    if (departure != facts->signs.departure)
        sync_forget(&agent->sync);
    owners_seat(agent->owners, sitter);

    bool returned =
        visit_update(&facts->visit, &facts->signs, agent->settings->input.idle_after, now.mono);
    for (const char *ended = NULL;
         (ended = choices_expire(&facts->choices, now.wall, returned, sitter));) {
        if (agent->ended_count < LENGTH(agent->ended))
            agent->ended[agent->ended_count++] = ended;
        agent->calendar_changed = true;
    }
    calendar_follow(&agent->settings->hours.calendar, now.wall, &facts->work);
}

static void make_plan(struct agent *agent, struct now now)
{
    bool releasing = agent->phase == PHASE_RELEASING;
    struct situation situation = {
        .decision = agent->decision,
        .evict_after = agent->settings->pause.evict_after,
        .evict_gpu_jobs = agent->settings->pause.gpu_jobs == ACTION_EVICT,
        .nudge = agent->facts.visit.nudge != 0,
        .crowded_until = agent->crowded_until,
        .kill_wait = agent->site.kill_wait,
        .booked = !agent->calendar_changed && sync_is_booked(&agent->sync, &agent->bookings),
        .cores_busy = agent->sync.cores_busy && agent->settings->keep.cores > 0 && !releasing,
        .now = now.mono,
        .wall = now.wall,
    };

    if (releasing)
        situation.decision = (struct decision){.action = ACTION_LEND};
    agent->plan = plan(&situation, agent->ledger.jobs, agent->ledger.count);
    for (size_t i = 0; agent->dry_run && i < agent->ledger.count; i++) {
        struct job *job = &agent->ledger.jobs[i];

        job->target = (struct job_target){.op = job->look_at <= now.mono ? OP_LOOK : OP_NONE,
                                          .note = job->view.noted};
    }
}

/* Where jobs cannot be seen, or the admin has closed the node, the guest stays out too. */
static bool has_room_for_guest(const struct agent *agent)
{
    for (size_t i = 0; i < agent->ledger.count; i++)
        if (agent->ledger.jobs[i].here)
            return false;
    return agent->phase == PHASE_RUNNING && agent->decision.action == ACTION_LEND &&
           agent->site.node && !steps_problem(agent->steps) &&
           (!agent->sync.closed || agent->sync.ours);
}

static void configure_guest(struct agent *agent)
{
    guest_configure(agent->guest, agent->dry_run ? NULL : agent->settings->guest.unit);
}

static void grip_jobs(struct agent *agent, struct now now)
{
    struct job *end = agent->ledger.jobs + agent->ledger.count;

    for (struct job *job = agent->ledger.jobs; job < end; job++) {
        bool only_here = job->view.state != SEEN_NOTHING && !job->view.spans;

        job->own = only_here && owners_include(agent->owners, job->view.uid);
        job->may_be_own = only_here && !owners_know(agent->owners, job->view.uid);
    }
    make_plan(agent, now);
    if (!agent->dry_run)
        steps_grip(agent->steps, now.mono);
    guest_allow(agent->guest, has_room_for_guest(agent), now.mono);
    for (struct job *job = agent->ledger.jobs; job < end; job++)
        if ((job->target.grip == GRIP_FREEZE) != (job->paused_since != 0)) {
            job->paused_since = job->paused_since ? 0 : now.mono;
            job_count_stall(job, now.mono);
        }
}

void agent_update(void *userdata)
{
    struct agent *agent = userdata;
    struct now now = clock_now();

    gather_facts(agent, now);
    agent->decision = decide(&agent->facts, agent->settings, now);
    grip_jobs(agent, now);
    sd_event_source_set_enabled(agent->follow_up, SD_EVENT_ONESHOT);
}

void agent_reconfigure(struct agent *agent)
{
    agent->facts.work = (struct span){0};
    agent->calendar_changed = true;
    owners_configure(agent->owners, agent->settings->node.owners);
    configure_guest(agent);
    if (agent->presence)
        presence_reconfigure(agent->presence);
    if (agent->server)
        server_settings_changed(agent->server);
    agent_update(agent);
}

bool agent_may_depart(const struct agent *agent)
{
    for (size_t i = 0; i < agent->ledger.count; i++) {
        const struct job *job = &agent->ledger.jobs[i];

        if (job->target.op != OP_NONE || (job->here && job_is_over(job)))
            return false;
    }
    return agent->sync.known && agent->sync.closed && !agent->sync.round;
}

static void on_evicted(const struct job *job, enum cause cause, bool requeued, void *userdata)
{
    struct agent *agent = userdata;

    log_info("Job %u %s (%s)", job->id, requeued ? "is requeued" : "cannot be requeued, and stays",
             cause_name(cause));
    if (agent->server)
        server_job_evicted(agent->server, job, cause, requeued);
}

static void tell_of_stayers(struct agent *agent)
{
    for (size_t i = 0; i < agent->ledger.count; i++) {
        struct job *job = &agent->ledger.jobs[i];
        bool stays = job->target.cause && !job_can_leave(job);

        if (stays && !job->told)
            on_evicted(job, job->target.cause, false, agent);
        job->told = stays;
        job->eject = stays ? CAUSE_NONE : job->eject;
    }
}

static void note_history(struct agent *agent, struct now now)
{
    const struct decision *decision = &agent->decision;
    AUTO_FREE struct history_use *uses = NULL;
    size_t count = 0;

    for (size_t i = 0; i < agent->ledger.count; i++) {
        const struct job *job = &agent->ledger.jobs[i];

        if (job->here && !job->own && !job->paused_since && job->view.state != SEEN_NOTHING &&
            !job_stopped_by_others(job))
            APPEND(uses, count) = (struct history_use){job->view.user, job->view.cores};
    }
    history_note(agent->history,
                 &(struct history_moment){state_name(decision), reason_name(decision->reason),
                                          agent_detail(agent), uses, count},
                 now);
}

const char *agent_detail(const struct agent *agent)
{
    return agent->decision.reason == REASON_PROGRAM ? agent->facts.signs.program : "";
}

static void inform(struct agent *agent, struct now now)
{
    const struct decision *decision = &agent->decision;
    bool any_here = false;

    if (decision->action != agent->logged.action || decision->reason != agent->logged.reason)
        log_info("%s %s (%s)", agent->dry_run ? "Would be" : "Now", state_name(decision),
                 reason_name(decision->reason));
    agent->logged = *decision;
    note_history(agent, now);
    server_publish(agent->server, now);
    for (size_t i = 0; i < agent->ended_count; i++)
        server_choice_ended(agent->server, agent->ended[i]);
    agent->ended_count = 0;

    for (size_t i = 0; i < agent->ledger.count; i++)
        any_here = any_here || agent->ledger.jobs[i].here;
    presence_set_jobs(agent->presence, any_here);
    if (agent->facts.signs.departure != DEPARTURE_NONE && agent_may_depart(agent))
        presence_let_depart(agent->presence);
}

static void update_bookings(struct agent *agent, struct now now)
{
    if (agent->phase == PHASE_RELEASING)
        agent->bookings = (struct bookings){.next = TIME_NEVER};
    else if (agent->calendar_changed || now.wall >= agent->bookings.next)
        plan_bookings(&agent->bookings, &agent->facts.choices, agent->settings,
                      agent->sync.max_time, now.wall);
    agent->calendar_changed = false;
}

static int on_follow_up(sd_event_source *source, void *userdata)
{
    struct agent *agent = userdata;
    struct now now = clock_now();

    tzset();
    update_bookings(agent, now);
    /* The grip has changed what is known of the jobs, so their targets are planned afresh. */
    grip_jobs(agent, now);
    tell_of_stayers(agent);
    if (ledger_prune(&agent->ledger))
        sync_cores_freed(&agent->sync, now.mono);
    if (agent->share)
        share_update(agent->share);

    usec_t next = MIN(agent->decision.next.mono, agent->plan.next);
    liaison_run(agent->liaison, now.mono, &next);
    journal_save(agent);
    if (agent->phase == PHASE_RUNNING)
        inform(agent, now);
    else
        agent->progressed(agent);

    time_t next_wall = MIN(agent->decision.next.wall, agent->bookings.next);
    timer_set(agent->mono_timer, next);
    timer_set(agent->wall_timer, next_wall == TIME_NEVER ? USEC_NEVER : (usec_t)next_wall * SEC);
    return 0;
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    agent_update(userdata);
    return 0;
}

static void on_owners(bool news, void *userdata)
{
    struct agent *agent = userdata;

    if (agent->server)
        server_owners_answered(agent->server);
    if (news && agent->presence)
        presence_owners_changed(agent->presence);
    if (news)
        agent_update(agent);
}

void agent_init(struct agent *agent)
{
    agent->settings = config_settings(agent->config);
    agent->ledger = (struct ledger){.evicted = on_evicted, .userdata = agent};
    agent->sync = (struct sync){&agent->ledger, AGENT_REASON, agent->dry_run};
    agent->logged.action = ACTION_EVICT;
    agent->calendar_changed = true;

    agent->mono_timer = timer_new(agent->event, CLOCK_MONOTONIC, on_timer, agent);
    agent->wall_timer = timer_new(agent->event, CLOCK_REALTIME, on_timer, agent);
    sd_event_add_defer(agent->event, &agent->follow_up, on_follow_up, agent);
    agent->owners = owners_new(agent->event, on_owners, agent);
    agent->steps = steps_new(agent->event, &agent->ledger, agent_update, agent);
    agent->liaison = liaison_new(agent);
    /* Only now are the head node's settings in. */
    owners_configure(agent->owners, agent->settings->node.owners);
    agent->share = agent->dry_run ? NULL : share_new(agent);
    agent->guest = guest_new(agent->event);
    configure_guest(agent);

    journal_load(agent);
    if (agent->site.node)
        steps_watch(agent->steps, agent->site.node, agent->site.spool, agent->site.cgroups);
}

void agent_done(struct agent *agent)
{
    if (agent->history)
        history_free(agent->history, clock_now());
    store_wait(agent->memo);
    store_wait(agent->store);
    if (agent->presence)
        presence_free(agent->presence);
    server_free(agent->server);
    liaison_free(agent->liaison);
    guest_free(agent->guest);
    share_free(agent->share);
    steps_free(agent->steps);
    config_free(agent->config);
    store_free(agent->memo);
    store_free(agent->store);
    sync_done(&agent->sync);
    owners_free(agent->owners);
    json_decref(agent->saved);
    free(agent->ledger.jobs);
    free(agent->site.node);
    free(agent->site.spool);
    free(agent->settings_problem);
    sd_event_source_unref(agent->follow_up);
    sd_event_source_unref(agent->mono_timer);
    sd_event_source_unref(agent->wall_timer);
    sd_event_unref(agent->event);
}
