/* Carries out one call on a job. Only numeric ids are used: the textual calls would take the task
 * that bears its array's id for the whole array. */
#include "common/slurm/child/child.h"

/* slurmd refuses a launch from the same second as the end of the job's last run. */
#define RESTART_DELAY 2

/* Exported, but in no installed header. */
extern void slurm_free_will_run_response_msg(void *response);

struct loaded {
    job_info_msg_t *message;
    slurm_job_info_t *record; /* NULL if Slurm has forgotten the job */
    struct job_view view;
};

static void unload(struct loaded *job)
{
    free_jobs(&job->message);
    *job = (struct loaded){.view.state = SEEN_ENDED};
}

static int load(struct loaded *job, uint32_t id, const char *node)
{
    unload(job);
    int error =
        slurm_outcome(slurm_load_job(&job->message, id, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL));
    if (error)
        return error == ESLURM_INVALID_JOB_ID ? 0 : error;

    for (uint32_t i = 0; i < job->message->record_count; i++)
        if (record_id(&job->message->job_array[i]) == id) {
            job->record = &job->message->job_array[i];
            view_of(&job->view, job->record, node);
        }
    return 0;
}

static job_desc_msg_t update_of(const slurm_job_info_t *record)
{
    job_desc_msg_t update;

    slurm_init_job_desc_msg(&update);
#if SINCE_SLURM(25, 11)
    update.step_id.job_id = record_id(record);
#else
    update.job_id = record_id(record);
#endif
    return update;
}

static int release(const slurm_job_info_t *record, bool held)
{
    job_desc_msg_t update = update_of(record);

    if (held)
        update.priority = INFINITE;
    update.begin_time = time(NULL) + RESTART_DELAY;
    return slurm_outcome(slurm_update_job(&update));
}

/* A suspended job is killed where it stands, so it never runs under the owner. The hold that this
 * leaves is lifted at once, since the machine may be about to sleep. */
int requeue(const slurm_job_info_t *record, bool lift_hold)
{
    uint32_t id = record->het_job_id ? record->het_job_id : record_id(record);
    int error = slurm_outcome(slurm_requeue(id, 0));

    if (!error)
        release(record, lift_hold);
    return error;
}

/* Slurm's resume also lifts a hold that someone has ordered, so that is put back. */
static int resume(const struct loaded *job)
{
    job_desc_msg_t update = update_of(job->record);
    int error = slurm_outcome(slurm_resume(record_id(job->record)));

    if (error || !job->view.barred)
        return error;
    update.priority = 0;
    if (job->record->state_reason == WAIT_HELD_USER)
        update.alloc_sid = ALLOC_SID_USER_HOLD;
    return slurm_outcome(slurm_update_job(&update));
}

static void tell_of_shortage(const slurm_job_info_t *record, const char *node)
{
    AUTO_FREE char *comment = comment_with_shortage(record, node);
    job_desc_msg_t update = update_of(record);

    update.admin_comment = comment;
    slurm_update_job(&update);
}

/* Asks the scheduler when a job like this one would start on the other nodes. */
int find_room(const slurm_job_info_t *record, const char *node)
{
    AUTO_FREE char *excluded =
        record->exc_nodes ? text_format("%s,%s", record->exc_nodes, node) : text_copy(node);
    will_run_response_msg_t *response = NULL;
    job_desc_msg_t like;

    slurm_init_job_desc_msg(&like);
    /* Without these it would be refused, or taken for an interactive job by a submit filter. */
    like.work_dir = "/";
    like.script = "#!/bin/sh\n";
    like.environment = (char *[]){"PATH=/bin", NULL};
    like.env_size = 1;
    like.user_id = record->user_id;
    like.group_id = record->group_id;
    like.account = record->account;
    like.qos = record->qos;
    like.partition = record->partition;
    like.features = record->features;
    like.req_nodes = record->req_nodes;
    like.exc_nodes = excluded;
    like.min_nodes = like.max_nodes = record->num_nodes;
    like.min_cpus = record->num_cpus;
    like.pn_min_cpus = record->pn_min_cpus;
    like.pn_min_memory = record->pn_min_memory;
    like.tres_per_job = record->tres_per_job;
    like.tres_per_node = record->tres_per_node;
    like.time_limit = record->time_limit;

    int error = slurm_outcome(slurm_job_will_run2(&like, &response));
    if (error)
        return is_unanswered(error) ? error : NO_ROOM;
    bool now = response->start_time <= time(NULL) + 10;
    slurm_free_will_run_response_msg(response);
    return now ? 0 : NO_ROOM;
}

static int extend_record(const slurm_job_info_t *record, uint32_t minutes)
{
    job_desc_msg_t update = update_of(record);

    if (record->time_limit == INFINITE || record->time_limit == NO_VAL)
        return 0;
    update.time_limit = record->time_limit + minutes;
    return slurm_outcome(slurm_update_job(&update));
}

/* The other components of a heterogeneous job wait for this one, so they all get the time. */
static int extend(const slurm_job_info_t *record, uint32_t minutes)
{
    job_info_msg_t *components = NULL;

    if (!record->het_job_id)
        return extend_record(record, minutes);

    int error = slurm_outcome(slurm_load_job(&components, record->het_job_id, SHOW_ALL));
    for (uint32_t i = 0; !error && i < components->record_count; i++)
        if ((components->job_array[i].job_state & JOB_STATE_BASE) == JOB_RUNNING)
            error = extend_record(&components->job_array[i], minutes);
    free_jobs(&components);
    return error;
}

static int act(const struct loaded *job, enum job_op op, json_t *call, const char *node)
{
    bool lift_hold = job->view.state == SEEN_SUSPENDED && !job->view.barred;
    int error = 0;

    switch (op) {
    case OP_SUSPEND:
        return slurm_outcome(slurm_suspend(record_id(job->record)));
    case OP_RESUME:
        return resume(job);
    case OP_MOVE:
        error = find_room(job->record, node);
        return error ? error : requeue(job->record, lift_hold);
    case OP_REQUEUE:
        error = requeue(job->record, lift_hold);
        if (!error && json_number_at(call, "cause") == CAUSE_MEMORY)
            tell_of_shortage(job->record, node);
        return error;
    case OP_RELEASE:
        return release(job->record, job->view.held && json_flag(call, "holds"));
    case OP_EXTEND:
        return extend(job->record, (uint32_t)json_number_at(call, "minutes"));
    default:
        return 0;
    }
}

static int set_note(struct loaded *job, const char *node, bool note)
{
    note = note && job->view.state <= SEEN_STOPPED;
    if (job->view.state == SEEN_ENDED || job->view.noted == note)
        return 0;

    AUTO_FREE char *comment = comment_with_note(job->record, node, note);
    job_desc_msg_t update = update_of(job->record);
    update.admin_comment = comment;
    int error = slurm_outcome(slurm_update_job(&update));
    if (!error)
        job->view.noted = note;
    return error;
}

static bool is_as_expected(const struct loaded *job, json_t *call)
{
    struct job_view expected;

    return job->record && view_from_json(&expected, json_object_get(call, "view")) == 0 &&
           job->view.state == expected.state && job->view.restarts == expected.restarts &&
           job->view.changed_at == expected.changed_at && job->view.barred == expected.barred;
}

static enum result result_of(int error)
{
    if (error == 0)
        return RESULT_DONE;
    if (error == NO_ROOM)
        return RESULT_SKIPPED;
    return is_unanswered(error) ? RESULT_UNSURE : RESULT_REFUSED;
}

bool serve_job(json_t *answer, const char *node, json_t *call)
{
    CLEANUP(unload) struct loaded job = {0};
    uint32_t id = (uint32_t)json_number_at(call, "id");
    int op = op_from_name(json_text(call, "op"));
    enum result result = RESULT_SKIPPED;

    int error = load(&job, id, node);
    if (error)
        return fail_call(answer, error, "read a job's state");
    if (op > OP_LOOK && is_as_expected(&job, call)) {
        error = act(&job, (enum job_op)op, call, node);
        result = result_of(error);
    }

    json_t *outcome = json_pack("{sI ss}", "id", (json_int_t)id, "result", result_name(result));
    json_array_append_new(json_object_get(answer, "jobs"), outcome);
    if (result == RESULT_UNSURE)
        return fail_call(answer, error, "change a job");

    int refusal = result == RESULT_REFUSED ? error : 0;
    error = op > OP_LOOK ? load(&job, id, node) : 0;
    if (error)
        return fail_call(answer, error, "read a job's state");
    if (json_object_get(call, "note"))
        error = set_note(&job, node, json_flag(call, "note"));
    json_object_set_new(outcome, "view", view_to_json(&job.view));
    if (is_unanswered(error))
        return fail_call(answer, error, "change a job's comment");
    if (refusal || error)
        json_object_set_new(outcome, "error",
                            json_string(slurm_strerror(refusal ? refusal : error)));
    return true;
}
