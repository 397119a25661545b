#include "common/slurm/ledger.h"

#include <sys/param.h>

#include "common/slurm/protocol.h"
#include "common/util.h"

#define RETRY_REFUSED (10 * SEC)
#define RETRY_MOVE MINUTE
#define LOOK_STOPPED (20 * SEC)

static size_t position(const struct ledger *ledger, uint32_t id)
{
    size_t low = 0;
    size_t high = ledger->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (ledger->jobs[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct job *ledger_find(const struct ledger *ledger, uint32_t id)
{
    size_t index = position(ledger, id);

    return index < ledger->count && ledger->jobs[index].id == id ? &ledger->jobs[index] : NULL;
}

struct job *ledger_get(struct ledger *ledger, uint32_t id)
{
    struct job *job = ledger_find(ledger, id);
    size_t index = position(ledger, id);

    if (job)
        return job;
    APPEND(ledger->jobs, ledger->count) = (struct job){0};
    job = &ledger->jobs[index];
    memmove(job + 1, job, (ledger->count - 1 - index) * sizeof *job);
    *job = (struct job){.id = id};
    return job;
}

static bool has_claims(const struct job *job)
{
    return job->suspending || job->holds || job->requeued || job->noted;
}

bool ledger_has_claims(const struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++) {
        const struct job *job = &ledger->jobs[i];

        /* A delay passes by itself. */
        if (job->suspending || job->holds || job->noted)
            return true;
    }
    return false;
}

bool ledger_prune(struct ledger *ledger)
{
    size_t before = ledger->count;

    ledger->count = 0;
    for (size_t i = 0; i < before; i++)
        if (ledger->jobs[i].here || has_claims(&ledger->jobs[i]))
            ledger->jobs[ledger->count++] = ledger->jobs[i];
    return ledger->count != before;
}

static json_t *call_for(struct job *job)
{
    const struct job_target *target = &job->target;
    /* "doubt" is not for the child: it comes back to us with the answer. */
    json_t *call =
        json_pack("{sI ss sb si sb so si sb}", "id", (json_int_t)job->id, "op", op_name(target->op),
                  "note", target->note, "minutes", target->minutes, "holds", job->holds, "view",
                  view_to_json(&job->view), "cause", target->cause, "doubt", job->suspending);

    /* A note that we do not know of is evidence, and is left for the answer to show. */
    if (job->view.state == SEEN_NOTHING)
        json_object_del(call, "note");
    job->suspending |= target->op == OP_SUSPEND;
    /* After a release too: Slurm sets its delay only once the last run has ended. */
    job->requeued |= target->op == OP_REQUEUE || target->op == OP_MOVE || target->op == OP_RELEASE;
    job->noted |= target->note;
    /* Anything that makes the view doubtful from here on is newer than the answer. */
    if (job->look_at == 0)
        job->look_at = LOOK_UNDER_WAY;
    return must(call);
}

json_t *ledger_calls(struct ledger *ledger)
{
    json_t *calls = json_array();

    for (struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++) {
        if (job->target.op != OP_NONE)
            json_array_append_new(calls, call_for(job));
    }
    return calls;
}

static void note_result(struct job *job, json_t *call, enum result result, usec_t now)
{
    int op = op_from_name(json_text(call, "op"));
    bool maybe = result == RESULT_DONE || result == RESULT_UNSURE;

    if (op == OP_SUSPEND && !maybe)
        job->suspending = json_flag(call, "doubt");
    if ((op == OP_SUSPEND || op == OP_RESUME) && maybe)
        job->wait_until = now + SETTLE;
    if ((op == OP_REQUEUE || op == OP_MOVE) && !maybe)
        job->requeued = false;
    if (op == OP_MOVE)
        job->move_at = now + RETRY_MOVE;
    if (op == OP_EXTEND && result == RESULT_DONE)
        job->granted += (usec_t)json_number_at(call, "minutes") * MINUTE;
    if (op == OP_RELEASE && result == RESULT_DONE && job->view.state == SEEN_PENDING)
        job->requeued = false;
    if (op != OP_LOOK && maybe)
        job->doubt_until = now + DOUBT;
}

/* What we did to one run of a job says nothing about its next. */
static void forget_run(struct job *job)
{
    job->suspending = job->holds = job->requeued = job->told = false;
    job->suspended_at = 0;
    job->lost = job->granted = job->stalled_since = 0;
    job->eject = CAUSE_NONE;
}

static void take_view(struct job *job, const struct job_view *view, usec_t now)
{
    bool waits = view->state == SEEN_PENDING || view->state == SEEN_REQUEUEING;
    bool rerun = job->view.state != SEEN_NOTHING && view->restarts != job->view.restarts;
    bool was_over = job_is_over(job);
    bool was_barred = job->view.barred;
    /* Should the journal be lost, our note on a suspended job still says whose doing that was. */
    bool unrecorded = job->view.state == SEEN_NOTHING && view->noted && !view->spans;

    if (!waits && (rerun || was_over || view->state >= SEEN_ELSEWHERE))
        forget_run(job);
    job->view = *view;
    if (job_is_over(job) && !was_over)
        job->ending_since = now;

    if (view->state == SEEN_SUSPENDED && (job->suspending || unrecorded))
        job->suspended_at = view->changed_at;
    if (waits) {
        job->holds = (job->holds || job->suspending) && view->held && !was_barred;
        job->eject = CAUSE_NONE;
    } else {
        job->holds = job_suspended_by_us(job);
    }
    if (view->state != SEEN_RUNNING || now >= job->doubt_until)
        job->suspending = false;
    if (view->state != SEEN_REQUEUEING && !view->delayed && now >= job->doubt_until)
        job->requeued = false;
    job->noted = view->noted && view->state != SEEN_ENDED;
    job_count_stall(job, now);
}

static usec_t next_look(const struct job *job, usec_t now)
{
    if (job->view.state == SEEN_REQUEUEING && has_claims(job))
        return now + MIN(MAX(SEC / 4, (now - job->ending_since) / 4), MINUTE);
    if (now < job->doubt_until)
        return job->doubt_until;
    /* While a job is here, whatever Slurm does to it shows in its steps, but for a SIGCONT to a job
     * that has only its batch step. */
    if (job->view.state == SEEN_STOPPED)
        return now + LOOK_STOPPED;
    return job->here ? USEC_NEVER : now + MINUTE;
}

static void absorb(struct ledger *ledger, struct job *job, json_t *call, json_t *outcome,
                   usec_t now)
{
    int op = op_from_name(json_text(call, "op"));
    int result = result_from_name(json_text(outcome, "result"));
    bool outdated = job->look_at == 0;
    struct job_view view;

    note_result(job, call, (enum result)result, now);
    if ((op == OP_REQUEUE || op == OP_MOVE) && result == RESULT_DONE)
        ledger->evicted(job, (enum cause)json_number_at(call, "cause"), true, ledger->userdata);
    job->refused = json_object_get(outcome, "error") != NULL;
    if (job->refused)
        job->wait_until = now + RETRY_REFUSED;

    job->look_at = 0;
    if (view_from_json(&view, json_object_get(outcome, "view")) < 0)
        return;
    /* A step that has appeared since may belong to the job's next run, which gets no grace. */
    if (outdated && view.state >= SEEN_REQUEUEING && job->view.state == SEEN_NOTHING)
        return;
    take_view(job, &view, now);
    job->look_at = outdated ? 0 : next_look(job, now);
}

char *ledger_absorb(struct ledger *ledger, json_t *calls, json_t *answer, bool shaky, usec_t now)
{
    enum result unanswered = json_flag(answer, "lost") ? RESULT_UNSURE : RESULT_SKIPPED;
    json_auto_t *missing = json_pack("{ss}", "result", result_name(unanswered));
    char *refusal = NULL;
    json_t *call = NULL;
    size_t index = 0;

    json_array_foreach (calls, index, call) {
        struct job *job = ledger_find(ledger, (uint32_t)json_number_at(call, "id"));
        json_t *outcome = json_array_get(json_object_get(answer, "jobs"), index);

        if (!job)
            continue;
        if (shaky)
            job->doubt_until = now + DOUBT;
        absorb(ledger, job, call, outcome ? outcome : missing, now);
        if (job->refused && !job_is_over(job)) {
            free(refusal);
            refusal = text_format("Cannot %s job %u: %s", json_text(call, "op"), job->id,
                                  json_text(outcome, "error"));
        }
    }
    return refusal;
}

json_t *ledger_to_json(const struct ledger *ledger)
{
    json_t *jobs = json_array();

    /* clang-format off */
    for (const struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++)
        json_array_append_new(jobs, json_pack("{sI so sI sI sI sI sI sb sb sb sb si}",
            "id", (json_int_t)job->id, "view", view_to_json(&job->view),
            "paused_since", (json_int_t)job->paused_since,
            "stalled_since", (json_int_t)job->stalled_since,
            "lost", (json_int_t)job->lost, "granted", (json_int_t)job->granted,
            "suspended_at", (json_int_t)job->suspended_at, "suspending", job->suspending,
            "holds", job->holds, "requeued", job->requeued, "noted", job->noted,
            "eject", job->eject));
    /* clang-format on */
    return jobs;
}

void ledger_from_json(struct ledger *ledger, json_t *json, bool same_boot, usec_t now)
{
    json_t *entry = NULL;
    size_t index = 0;

    json_array_foreach (json, index, entry) {
        struct job *job = ledger_get(ledger, (uint32_t)json_number_at(entry, "id"));
        json_int_t eject = json_number_at(entry, "eject");

        view_from_json(&job->view, json_object_get(entry, "view"));
        job->suspended_at = json_number_at(entry, "suspended_at");
        job->suspending = json_flag(entry, "suspending");
        job->holds = json_flag(entry, "holds");
        job->requeued = json_flag(entry, "requeued");
        job->noted = json_flag(entry, "noted");
        job->ending_since = now;
        job->doubt_until = now + DOUBT;
        if (!same_boot)
            continue;

        job->wait_until = job->suspending || job->holds ? now + SETTLE : 0;
        job->paused_since = MIN(now, (usec_t)json_number_at(entry, "paused_since"));
        job->stalled_since = MIN(now, (usec_t)json_number_at(entry, "stalled_since"));
        job->lost = (usec_t)json_number_at(entry, "lost");
        job->granted = (usec_t)json_number_at(entry, "granted");
        job->eject = eject > 0 && eject <= CAUSE_MEMORY ? (enum cause)eject : CAUSE_NONE;
    }
}
