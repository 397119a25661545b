#include "pool/desktops/standin.h"

#include <sys/param.h>

#include "common/log.h"
#include "common/slurm/protocol.h"

static void on_evicted(const struct job *job, enum cause cause, bool requeued, void *userdata)
{
    log_info("%s: job %u is requeued (%s)", ((struct standin *)userdata)->node, job->id,
             cause_name(cause));
}

struct standin *standin_new(const char *node)
{
    struct standin *standin = NEW(struct standin);

    standin->node = text_copy(node);
    standin->ledger = (struct ledger){.evicted = on_evicted, .userdata = standin};
    standin->sync = (struct sync){.ledger = &standin->ledger, .reason = DESKTOPS_REASON};
    standin->report.by_pool = true;
    standin_configure(standin, NULL);
    return standin;
}

void standin_free(struct standin *standin)
{
    sync_done(&standin->sync);
    json_decref(standin->orders);
    free(standin->ledger.jobs);
    free(standin->node);
    free(standin);
}

/* What `set` has ordered goes on top of pool.conf, as it does on top of an agent.conf. */
static void merge_settings(struct standin *standin)
{
    struct layers *layers = layers_new();
    AUTO_FREE char *error = NULL;

    for (const struct key *key = keys; standin->section && key < keys + key_count; key++)
        if (starts_with(key->name, "hours.") || streq(key->name, "pause.evict_after")) {
            AUTO_FREE char *value =
                key->type->format((const char *)&standin->section->settings + key->offset);

            layers_set(layers, ORIGIN_FILE, key, value, &error);
        }
    standin->refused = orders_apply(standin->orders, layers, &error) < 0;
    standin->settings.hours = layers_settings(layers)->hours;
    standin->settings.pause = layers_settings(layers)->pause;
    layers_free(layers);
}

void standin_configure(struct standin *standin, const struct desktops_section *section)
{
    standin->section = section;
    standin->outdated = true;
}

static void take_orders(struct standin *standin, json_t *orders)
{
    if (!json_is_object(orders) || json_equal(orders, standin->orders))
        return;
    json_decref(standin->orders);
    standin->orders = json_incref(orders);
    standin->outdated = true;
    standin->sync.node_at = 0;
    orders_digest(orders, standin->report.applied);
}

static void see_jobs(struct standin *standin, const json_t *listed)
{
    struct ledger *ledger = &standin->ledger;
    const json_t *entry = NULL;
    size_t index = 0;

    for (struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++) {
        bool stays = false;

        json_array_foreach (listed, index, entry)
            stays = stays || json_number_at(entry, "id") == job->id;
        if (job->here && !stays)
            job->look_at = 0;
        job->here = stays;
    }
    json_array_foreach (listed, index, entry) {
        struct job *job = ledger_get(ledger, (uint32_t)json_number_at(entry, "id"));

        job->here = true;
        if (job_is_over(job) || job->view.changed_at != json_number_at(entry, "changed_at") ||
            (job->view.state == SEEN_SUSPENDED) != json_flag(entry, "suspended"))
            job->look_at = 0;
    }
}

static void see_report(struct standin *standin, const json_t *seen, struct now now)
{
    bool was_active = standin->active;
    struct report shown;

    report_read(&shown, json_text(seen, "report"));
    bool was_agents = shown.state[0] && !shown.by_pool;
    if (!seen || report_is_agents(&shown, now.wall))
        standin->unattended_since = 0;
    else if (!standin->unattended_since)
        standin->unattended_since = now.mono;
    standin->active =
        standin->unattended_since &&
        (was_active || !was_agents || now.mono >= standin->unattended_since + TAKE_OVER_AFTER);

    if (standin->active && !was_active) {
        log_info("%s has no agent, so its hours are kept from here", standin->node);
        standin->lost_agent = was_agents ? !streq(shown.state, STATE_STOPPED)
                                         : report_has_trouble(&shown, "agent-silent");
        standin->report.tally = shown.tally;
        standin->tallied = now;
        sync_forget(&standin->sync);
    } else if (was_active && !standin->active && seen) {
        log_info("%s has an agent now", standin->node);
        /* The agent has made the node's reservations its own. */
        standin->sync.may_have_booked = false;
    }
    standin->sync.reported = shown;
}

void standin_see(struct standin *standin, const json_t *seen, struct now now)
{
    struct sync *sync = &standin->sync;

    see_report(standin, seen, now);
    take_orders(standin, json_object_get(seen, "orders"));
    see_jobs(standin, standin->active ? json_object_get(seen, "jobs") : NULL);
    if (sync->closed != json_flag(seen, "closed"))
        sync->known = false;
    sync->may_be_ours |= json_flag(seen, "ours");
    if (!seen)
        sync->may_be_ours = sync->may_have_booked = false;
}

static struct decision decide_for(struct standin *standin, struct now now)
{
    /* The clock may have been set back. */
    if (standin->outdated || now.wall < standin->tallied.wall) {
        merge_settings(standin);
        standin->work = (struct span){0};
        standin->bookings.next = 0;
        standin->outdated = false;
    }
    calendar_follow(&standin->settings.hours.calendar, now.wall, &standin->work);
    if (now.wall >= standin->bookings.next || standin->max_time != standin->sync.max_time)
        plan_bookings(&standin->bookings, &(struct choices){0}, &standin->settings,
                      standin->max_time = standin->sync.max_time, now.wall);
    return decide(
        &(struct facts){.work = standin->work, .hold_until = orders_hold(standin->orders)},
        &standin->settings, now);
}

static struct plan plan_for(struct standin *standin, struct decision decision, struct now now)
{
    struct ledger *ledger = &standin->ledger;
    struct situation situation = {.decision = decision,
                                  .evict_after = standin->settings.pause.evict_after,
                                  .now = now.mono,
                                  .wall = now.wall};

    for (struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++) {
        /* A job on several nodes is never suspended, and from here nothing else can stop it. */
        job->own = job->view.spans && !(decision.action == ACTION_EVICT && job_can_leave(job));
        /* Until it is suspended a job runs on, so it is owed no time. */
        job->lost = job->stalled_since = 0;
    }
    plan(&situation, ledger->jobs, ledger->count);
    for (struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++)
        if ((job->target.grip == GRIP_FREEZE) != (job->paused_since != 0))
            job->paused_since = job->paused_since ? 0 : now.mono;
    return plan(&situation, ledger->jobs, ledger->count);
}

static void make_report(struct standin *standin, const struct decision *decision, bool leaving,
                        struct now now)
{
    struct report *report = &standin->report;
    time_t elapsed = (time_t)(now.mono / SEC - standin->tallied.mono / SEC);

    tally_add(&report->tally, day_number(now.wall), state_is_lent(report->state) ? elapsed : 0);
    standin->tallied = now;
    report_begin(report, decision, standin->ledger.jobs, standin->ledger.count, now.wall);
    if (standin->lost_agent)
        report_add_trouble(report, "agent-silent");
    if (standin->refused)
        report_add_trouble(report, "orders-refused");
    if (standin->sync.problem && !standin->sync.failures)
        report_add_trouble(report, standin->sync.problem);
    if (leaving || !standin->section)
        report_set_state(report, standin->section ? STATE_STOPPED : "");
}

bool standin_is_gone(const struct standin *standin)
{
    bool at_work =
        standin->active && standin->report.state[0] && !streq(standin->report.state, STATE_STOPPED);

    return !at_work && !standin->sync.round && !sync_has_claims(&standin->sync) &&
           sync_is_reported(&standin->sync);
}

bool standin_begin(struct standin *standin, bool leaving, struct now now, usec_t *next)
{
    static const struct bookings no_bookings = {.next = TIME_NEVER};
    struct sync *sync = &standin->sync;
    bool serves = standin->active && standin->section && !leaving;

    sync->report = standin->active ? &standin->report : NULL;
    ledger_prune(&standin->ledger);
    if (!standin->active && !sync_has_claims(sync))
        return false;

    struct decision decision =
        serves ? decide_for(standin, now) : (struct decision){.next.wall = TIME_NEVER};
    struct plan plan = plan_for(standin, decision, now);
    const struct bookings *bookings = serves ? &standin->bookings : &no_bookings;
    make_report(standin, &decision, leaving, now);
    /* Otherwise the first round would clear out the reservations that an agent has made. */
    if (bookings->count == 0 && !sync->may_have_booked) {
        sync->booked.count = 0;
        sync->bookings_at = USEC_NEVER;
    }

    *next = MIN(*next, plan.next);
    if (decision.next.wall != TIME_NEVER)
        *next = MIN(*next, now.mono + (usec_t)(decision.next.wall - now.wall) * SEC);
    if (!sync_begin(sync, standin->node, &plan, bookings, now.mono, next))
        return false;
    json_object_set_new(sync->round, "in_charge", json_boolean(standin->active));
    return true;
}

json_t *standin_to_json(const struct standin *standin)
{
    if (!sync_has_claims(&standin->sync))
        return NULL;
    return must(json_pack("{sb sb so}", "drained", standin->sync.may_be_ours, "booked",
                          standin->sync.may_have_booked, "jobs", ledger_to_json(&standin->ledger)));
}

void standin_from_json(struct standin *standin, json_t *json, usec_t now)
{
    standin->sync.may_be_ours = json_flag(json, "drained");
    standin->sync.may_have_booked = json_flag(json, "booked");
    ledger_from_json(&standin->ledger, json_object_get(json, "jobs"), false, now);
}
