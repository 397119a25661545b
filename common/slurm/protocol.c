#include "common/slurm/protocol.h"

#include <errno.h>

#include "common/util.h"

static const char *const op_names[] = {
    [OP_LOOK] = "look", [OP_SUSPEND] = "suspend", [OP_RESUME] = "resume", [OP_REQUEUE] = "requeue",
    [OP_MOVE] = "move", [OP_RELEASE] = "release", [OP_EXTEND] = "extend",
};

static const char *const result_names[] = {
    [RESULT_DONE] = "done",
    [RESULT_SKIPPED] = "skipped",
    [RESULT_REFUSED] = "refused",
    [RESULT_UNSURE] = "unsure",
};

static const char *const seen_names[] = {
    [SEEN_NOTHING] = "unknown",       [SEEN_RUNNING] = "running", [SEEN_SUSPENDED] = "suspended",
    [SEEN_STOPPED] = "stopped",       [SEEN_PENDING] = "pending", [SEEN_ELSEWHERE] = "elsewhere",
    [SEEN_REQUEUEING] = "requeueing", [SEEN_ENDED] = "ended",
};

const char *op_name(enum job_op op)
{
    return op_names[op];
}

int op_from_name(const char *name)
{
    return text_lookup(op_names, LENGTH(op_names), name);
}

const char *result_name(enum result result)
{
    return result_names[result];
}

int result_from_name(const char *name)
{
    return text_lookup(result_names, LENGTH(result_names), name);
}

bool same_release(const char *a, const char *b)
{
    return strncmp(a, b, strlen("22.05")) == 0;
}

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

json_int_t json_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *view_to_json(const struct job_view *view)
{
    AUTO_FREE char *name = text_clean(view->name);
    AUTO_FREE char *user = text_clean(view->user);

    /* clang-format off */
    return must(json_pack("{ss ss ss sI sI sI sI sI sI sI sI sI sI sb sb sb sb sb sb}",
        "state", seen_names[view->state], "name", name, "user", user,
        "restarts", (json_int_t)view->restarts, "changed_at", (json_int_t)view->changed_at,
        "uid", (json_int_t)view->uid, "cores", (json_int_t)view->cores,
        "gpus", (json_int_t)view->gpus, "nodes", (json_int_t)view->nodes,
        "memory", (json_int_t)view->memory, "run_time", (json_int_t)view->run_time,
        "running_since", (json_int_t)view->running_since,
        "time_limit", (json_int_t)view->time_limit,
        "spans", view->spans, "requeueable", view->requeueable, "held", view->held,
        "barred", view->barred, "delayed", view->delayed, "noted", view->noted));
    /* clang-format on */
}

int view_from_json(struct job_view *view, json_t *json)
{
    int state = text_lookup(seen_names, LENGTH(seen_names), json_text(json, "state"));

    if (state < 0)
        return -EINVAL;
    *view = (struct job_view){
        .state = (enum seen)state,
        .restarts = (uint32_t)json_number_at(json, "restarts"),
        .changed_at = json_number_at(json, "changed_at"),
        .uid = (uid_t)json_number_at(json, "uid"),
        .cores = (uint32_t)json_number_at(json, "cores"),
        .gpus = (uint32_t)json_number_at(json, "gpus"),
        .nodes = (uint32_t)json_number_at(json, "nodes"),
        .memory = (uint64_t)json_number_at(json, "memory"),
        .run_time = json_number_at(json, "run_time"),
        .running_since = json_number_at(json, "running_since"),
        .time_limit = json_number_at(json, "time_limit"),
        .spans = json_flag(json, "spans"),
        .requeueable = json_flag(json, "requeueable"),
        .held = json_flag(json, "held"),
        .barred = json_flag(json, "barred"),
        .delayed = json_flag(json, "delayed"),
        .noted = json_flag(json, "noted"),
    };
    text_cut(view->name, sizeof view->name, json_text(json, "name"));
    text_cut(view->user, sizeof view->user, json_text(json, "user"));
    return 0;
}
