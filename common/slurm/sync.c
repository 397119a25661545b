#include "common/slurm/sync.h"

#include <sys/param.h>

#include "common/slurm/protocol.h"
#include "common/util.h"

/* At rest the controller hears from a node once in this long, plus up to a tenth. */
#define LOOK_EVERY MINUTE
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

static bool bookings_are_due(const struct sync *sync, const struct bookings *bookings, usec_t now,
                             usec_t *next)
{
    if (sync->read_only)
        return false;
    if (!sync_is_booked(sync, bookings))
        return is_due(sync->bookings_wait, now, next);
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
    bool with_node = node_is_due(sync, plan->drain, now, next) || (plan->drain && any_calls);
    bool with_bookings = bookings_are_due(sync, bookings, now, next);
    if (!any_calls && !with_node && !with_bookings)
        return NULL;

    const char *want = sync->read_only ? "look" : plan->drain ? "drain" : "open";
    sync->round = must(json_pack("{ss ss ss sO}", "node", node, "reason", sync->reason, "want",
                                 with_node ? want : "", "jobs", calls));
    sync->may_be_ours |= with_node && streq(want, "drain");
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

static void take_node(struct sync *sync, json_t *node, bool shaky, usec_t now)
{
    bool was_ours = sync->ours;
    bool drain = streq(json_text(sync->round, "want"), "drain");

    sync->known = true;
    sync->closed = json_flag(node, "closed");
    sync->may_be_ours = sync->ours = json_flag(node, "ours");
    sync->node_wait = (drain ? !sync->closed : sync->ours) ? now + SEC : 0;
    sync->node_at =
        now + (shaky || sync->ours != was_ours ? DOUBT : LOOK_EVERY + now % (LOOK_EVERY / 10));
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
    sync->bookings_at = now + 10 * LOOK_EVERY;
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
        sync->bookings_wait = now + LOOK_EVERY;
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
    free(sync->problem);
    free(sync->error);
}
