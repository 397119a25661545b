#include "agent/bus/properties.h"

#include <errno.h>

#include "agent/jobs/steps.h"
#include "agent/presence/presence.h"
#include "common/util.h"

static const char *job_state(const struct job *job)
{
    if (job_is_over(job))
        return "ending";
    if (job_stopped_by_others(job))
        return "suspended";
    return job->paused_since ? "paused" : "running";
}

/* A variant is [signature, value]. */
static json_t *jobs_of(const struct ledger *ledger)
{
    json_t *jobs = json_array();

    for (const struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++) {
        const struct job_view *view = &job->view;

        /* clang-format off */
        if (job->here)
            json_array_append_new(jobs, json_pack(
                "{s[sI] s[ss] s[ss] s[ss] s[sI] s[sI] s[sI] s[sI] s[sI] s[sI] s[sI] s[sb] s[sb]}",
                "id", "u", (json_int_t)job->id, "state", "s", job_state(job),
                "name", "s", view->name, "user", "s", view->user,
                "cores", "u", (json_int_t)view->cores, "memory", "t", (json_int_t)view->memory,
                "gpus", "u", (json_int_t)view->gpus, "nodes", "u", (json_int_t)view->nodes,
                "run_time", "t", (json_int_t)view->run_time,
                "running_since", "x", (json_int_t)view->running_since,
                "time_limit", "t", (json_int_t)view->time_limit,
                "requeueable", "b", job_can_leave(job), "own", "b", job->own));
        /* clang-format on */
    }
    return jobs;
}

static json_t *reservations_of(const struct choices *choices)
{
    json_t *list = json_array();

    for (size_t i = 0; i < choices->count; i++) {
        const struct reservation *r = &choices->reservations[i];

        json_array_append_new(list, json_pack("[III bb]", (json_int_t)r->id, (json_int_t)r->from,
                                              (json_int_t)r->until, r->eject, r->mine));
    }
    return list;
}

static void add_problem(json_t *problems, const char *token, const char *sentence)
{
    AUTO_FREE char *clean = sentence ? text_clean(sentence) : NULL;

    if (clean)
        json_array_append_new(problems, json_pack("[ss]", token, clean));
}

json_t *properties_problems(const struct agent *agent)
{
    json_t *problems = json_array();
    AUTO_FREE char *unsaved =
        agent->save_error ? text_format("Cannot save the state: %s", strerror(-agent->save_error))
                          : NULL;

    add_problem(problems, agent->sync.problem, agent->sync.error);
    add_problem(problems, "job-tracking", steps_problem(agent->steps));
    add_problem(problems, "no-idle-source", presence_unwatched(agent->presence));
    add_problem(problems, "settings", agent->settings_problem);
    add_problem(problems, "state-unsaved", unsaved);
    return problems;
}

json_t *properties_collect(const struct agent *agent, time_t idle_since)
{
    const struct decision *decision = &agent->decision;
    const struct choice *choice = &agent->facts.choices.choice;
    AUTO_FREE char *detail = text_clean(agent_detail(agent));

    /* clang-format off */
    return must(json_pack("{ss ss ss ss sI s[sII] so sI sI so so}",
        "Node", agent->site.node ? agent->site.node : "",
        "State", state_name(decision), "Reason", reason_name(decision->reason), "Detail", detail,
        "Until", (json_int_t)decision->until,
        "Choice", choice->made ? action_name(choice->action) : "auto",
                  (json_int_t)choice->since, (json_int_t)choice->until,
        "Reservations", reservations_of(&agent->facts.choices),
        "IdleSince", (json_int_t)idle_since,
        "QuietAfter", (json_int_t)presence_quiet_after(agent->presence),
        "Jobs", jobs_of(&agent->ledger), "Problems", properties_problems(agent)));
    /* clang-format on */
}

static int append_basic(sd_bus_message *message, char type, const json_t *value)
{
    switch (type) {
    case 's':
        return sd_bus_message_append(message, "s", json_string_value(value));
    case 'b':
        return sd_bus_message_append(message, "b", json_is_true(value));
    case 'u':
        return sd_bus_message_append(message, "u", (uint32_t)json_integer_value(value));
    default:
        return sd_bus_message_append_basic(message, type, &(int64_t){json_integer_value(value)});
    }
}

static int append_struct(sd_bus_message *message, const char *signature, const json_t *value)
{
    AUTO_FREE char *fields = must(strndup(signature + 1, strlen(signature) - 2));
    int r = sd_bus_message_open_container(message, 'r', fields);

    for (size_t i = 0; r >= 0 && fields[i]; i++)
        r = append_basic(message, fields[i], json_array_get(value, i));
    return r < 0 ? r : sd_bus_message_close_container(message);
}

static int append_entry(sd_bus_message *message, const char *key, const json_t *variant)
{
    const char *type = json_string_value(json_array_get(variant, 0));
    int r = sd_bus_message_open_container(message, 'e', "sv");

    r = r < 0 ? r : sd_bus_message_append(message, "s", key);
    r = r < 0 ? r : sd_bus_message_open_container(message, 'v', type);
    r = r < 0 ? r : append_basic(message, type[0], json_array_get(variant, 1));
    r = r < 0 ? r : sd_bus_message_close_container(message);
    return r < 0 ? r : sd_bus_message_close_container(message);
}

static int append_element(sd_bus_message *message, const char *signature, json_t *value)
{
    const char *key = NULL;
    json_t *variant = NULL;

    if (signature[0] == '(')
        return append_struct(message, signature, value);
    if (!json_is_object(value))
        return append_basic(message, signature[0], value);

    int r = sd_bus_message_open_container(message, 'a', "{sv}");
    json_object_foreach (value, key, variant)
        r = r < 0 ? r : append_entry(message, key, variant);
    return r < 0 ? r : sd_bus_message_close_container(message);
}

int properties_append(sd_bus_message *message, const char *signature, json_t *value)
{
    json_t *element = NULL;
    size_t index = 0;

    if (signature[0] != 'a')
        return append_element(message, signature, value);

    int r = sd_bus_message_open_container(message, 'a', signature + 1);
    json_array_foreach (value, index, element)
        r = r < 0 ? r : append_element(message, signature + 1, element);
    return r < 0 ? r : sd_bus_message_close_container(message);
}
