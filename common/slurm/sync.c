#include "common/slurm/sync.h"

#include <sys/param.h>

#include "common/slurm/protocol.h"
#include "common/util.h"

/* At rest a node is read once in this long, plus up to a tenth. With the renewals of the report and
 * of the bookings that stays below one call a minute, and the head node's orders come within 90 s.
 */
#define LOOK_EVERY (70 * SEC)
#define REBOOK_EVERY (30 * MINUTE)
/* A run of short jobs or of changes of mind must not become a run of writes. */
#define REPORT_SPACING (30 * SEC)
#define REPORT_BURST 20
#define LONGEST_BACKOFF (8 * SEC)

static bool is_due(usec_t at, usec_t now, usec_t *next)
{
    if (now < at)
        *next = MIN(*next, at);
    return now >= at;
}

bool sync_is_booked(const struct sync *sync, const struct bookings *bookings)
{
    return sync->bookings_at != 0 && bookings_equal(&sync->booked, bookings);
}

bool sync_is_reported(const struct sync *sync)
{
    return !sync->report || sync->read_only || report_same(sync->report, &sync->reported);
}

bool sync_has_claims(const struct sync *sync)
{
    return sync->may_be_ours || sync->may_have_booked || ledger_has_claims(sync->ledger);
}

static bool has_op(json_t *calls, enum job_op op)
{
    json_t *call = NULL;
    size_t index = 0;

    json_array_foreach (calls, index, call)
        if (streq(json_text(call, "op"), op_name(op)))
            return true;
    return false;
}

static bool node_is_due(const struct sync *sync, bool drain, usec_t now, usec_t *next)
{
    bool wrong = !sync->read_only && (drain ? !sync->closed : sync->may_be_ours);

    return !sync->known || is_due(wrong ? sync->node_wait : sync->node_at, now, next);
}

static bool report_is_due(const struct sync *sync, usec_t now, usec_t *next)
{
    usec_t credit = MIN(sync->reports_paid, REPORT_BURST * REPORT_SPACING);

    if (sync_is_reported(sync))
        return false;
    return streq(sync->report->state, STATE_OFF) || streq(sync->report->state, STATE_STOPPED) ||
           is_due(sync->reports_paid - credit, now, next);
}

static void add_report(struct sync *sync, usec_t now)
{
    AUTO_FREE char *text = report_write(sync->report, NULL);

    if (!sync_is_reported(sync))
        sync->reports_paid =
            MIN(MAX(sync->reports_paid, now), now + REPORT_BURST * REPORT_SPACING) + REPORT_SPACING;
    json_object_set_new(sync->round, "report", json_string(text));
}

static bool bookings_are_due(const struct sync *sync, const struct bookings *bookings, usec_t now,
                             usec_t *next)
{
    if (sync->read_only)
        return false;
    if (!sync_is_booked(sync, bookings))
        return !bookings_equal(&sync->sent, bookings) || is_due(sync->bookings_wait, now, next);
    /* Someone may have removed one, or changed the partition's MaxTime. */
    return bookings->next != TIME_NEVER && is_due(sync->bookings_at, now, next);
}

static json_t *bookings_to_json(const struct bookings *bookings)
{
    json_t *list = json_array();

    for (const struct booking *b = bookings->list; b < bookings->list + bookings->count; b++)
        json_array_append_new(list, json_pack("{sI sI sI si}", "from", (json_int_t)b->from, "until",
                                              (json_int_t)b->until, "user", (json_int_t)b->user,
                                              "cores", b->cores));
    return list;
}

json_t *sync_begin(struct sync *sync, const char *node, const struct plan *plan,
                   const struct bookings *bookings, usec_t now, usec_t *next)
{
    if (sync->round || !is_due(sync->wait, now, next))
        return NULL;

    json_auto_t *calls = ledger_calls(sync->ledger);
    bool any_calls = json_array_size(calls) > 0;
    /* News of a job on a node that should be closed may mean that someone has opened it. */
    bool with_node = node_is_due(sync, plan->drain, now, next) || (plan->drain && any_calls) ||
                     report_is_due(sync, now, next);
    bool with_bookings = bookings_are_due(sync, bookings, now, next);
    if (!any_calls && !with_node && !with_bookings)
        return NULL;

    const char *want = sync->read_only ? "look" : plan->drain ? "drain" : "open";
    sync->round = must(json_pack("{ss ss ss sO}", "node", node, "reason", sync->reason, "want",
                                 with_node ? want : "", "jobs", calls));
    sync->may_be_ours |= with_node && streq(want, "drain");
    if (with_node && sync->report && !sync->read_only)
        add_report(sync, now);
    if (with_bookings) {
        json_object_set_new(sync->round, "bookings", bookings_to_json(bookings));
        sync->sent = *bookings;
        sync->may_have_booked |= bookings->count > 0;
    }
    return sync->round;
}

bool sync_needs_record(const struct sync *sync)
{
    json_t *calls = json_object_get(sync->round, "jobs");

    return has_op(calls, OP_SUSPEND) || has_op(calls, OP_REQUEUE) || has_op(calls, OP_MOVE);
}

bool sync_failed(struct sync *sync, json_t *answer, usec_t now)
{
    if (!json_object_get(answer, "problem"))
        return false;
    text_replace(&sync->problem, json_text(answer, "problem"));
    text_replace(&sync->error, json_text(answer, "error"));
    sync->wait = now + MIN(SEC / 4 << MIN(sync->failures, 8), LONGEST_BACKOFF);
    sync->failures++;
    return true;
}

/* Agents that start together, or find the controller back together, must not stay in step. */
static usec_t rest(struct sync *sync, usec_t now)
{
    usec_t chance = (now * 0x9e3779b97f4a7c15U) >> 32;
    bool spread = sync->spread;

    sync->spread = true;
    return spread ? LOOK_EVERY + chance % (LOOK_EVERY / 10) : DOUBT + chance % LOOK_EVERY;
}

static void take_node(struct sync *sync, json_t *node, bool shaky, usec_t now)
{
    bool was_ours = sync->ours;
    bool drain = streq(json_text(sync->round, "want"), "drain");

    sync->spread = sync->spread && sync->known;
    sync->known = true;
    sync->closed = json_flag(node, "closed");
    sync->may_be_ours = sync->ours = json_flag(node, "ours");
    sync->node_wait = (drain ? !sync->closed : sync->ours) ? now + SEC : 0;
    sync->node_at = now + (shaky || sync->ours != was_ours ? DOUBT : rest(sync, now));
    report_read(&sync->reported, json_text(sync->round, "report"));

    json_decref(sync->orders);
    sync->orders = json_incref(json_object_get(node, "orders"));
    /* When the hold ends, its drain becomes ours to lift. */
    time_t held_for = orders_hold(sync->orders) - time(NULL);
    if (held_for >= 0 && held_for < (time_t)(2 * LOOK_EVERY / SEC))
        sync->node_at = MIN(sync->node_at, now + (usec_t)(held_for + 1) * SEC);
}

static void take_bookings(struct sync *sync, json_t *answer, usec_t now)
{
    if (json_object_get(answer, "max_time"))
        sync->max_time = json_number_at(answer, "max_time");
    sync->bookings_at = 0;
    if (!json_flag(answer, "booked"))
        return;
    sync->booked = sync->sent;
    sync->may_have_booked = sync->sent.count > 0;
    sync->cores_busy = json_flag(answer, "cores_busy");
    sync->bookings_at = now + (sync->cores_busy ? MINUTE : REBOOK_EVERY);
    sync->bookings_wait = 0;
}

void sync_end(struct sync *sync, json_t *answer, usec_t now)
{
    json_t *calls = json_object_get(sync->round, "jobs");
    json_t *node = json_object_get(answer, "node");
    bool failed = sync_failed(sync, answer, now);
    bool shaky = failed || sync->failures > 0;
    AUTO_FREE char *refusal = ledger_absorb(sync->ledger, calls, answer, shaky, now);

    if (json_object_get(sync->round, "bookings"))
        take_bookings(sync, answer, now);
    /* A reservation that Slurm turns down must not hold up the rest. */
    if (failed && json_object_get(answer, "max_time") && streq(sync->problem, "slurm-refused")) {
        sync->bookings_wait = now + MINUTE;
        sync->wait = 0;
        failed = false;
    }
    if (failed) {
        sync->known = false;
    } else {
        if (node)
            take_node(sync, node, shaky, now);
        sync->failures = 0;
        if (now >= sync->bookings_wait) {
            text_replace(&sync->problem, refusal ? "slurm-refused" : NULL);
            text_replace(&sync->error, refusal);
        }
    }
    json_decref(sync->round);
    sync->round = NULL;
}

void sync_cores_freed(struct sync *sync, usec_t now)
{
    /* The controller has yet to hear that the job is cleaned up. */
    if (sync->cores_busy)
        sync->bookings_at = MIN(sync->bookings_at, now + SETTLE);
}

void sync_forget(struct sync *sync)
{
    sync->known = false;
    sync->wait = sync->bookings_at = sync->bookings_wait = 0;
    for (size_t i = 0; i < sync->ledger->count; i++)
        sync->ledger->jobs[i].look_at = 0;
}

void sync_done(struct sync *sync)
{
    json_decref(sync->round);
    json_decref(sync->orders);
    free(sync->problem);
    free(sync->error);
}
