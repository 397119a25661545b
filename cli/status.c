#include "cli/status.h"

#include <sys/param.h>

#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/words.h"
#include "common/command/output.h"

static json_t *null_if_zero(json_int_t number)
{
    return number ? json_integer(number) : json_null();
}

static json_t *jobs_at(const json_t *listed, time_t now)
{
    json_t *jobs = must(listed ? json_deep_copy(listed) : json_array()), *job = NULL;
    size_t i = 0;

    json_array_foreach (jobs, i, job) {
        json_int_t since = json_number_at(job, "running_since");

        json_object_set_new(
            job, "run_time",
            json_integer(json_number_at(job, "run_time") + (since ? MAX(now - since, 0) : 0)));
        json_object_set_new(job, "time_limit", null_if_zero(json_number_at(job, "time_limit")));
        json_object_del(job, "running_since");
    }
    return jobs;
}

json_t *status_fetch(void)
{
    static const char *const reservation[] = {"id", "from", "until", "eject", "mine", NULL};
    static const char *const problem[] = {"token", "message", NULL};
    json_auto_t *agent = agent_properties();

    if (!agent)
        return NULL;

    time_t now = clock_now().wall, idle_since = json_number_at(agent, "IdleSince");
    const json_t *choice = json_object_get(agent, "Choice");
    return must(json_pack("{ss ss ss ss so sI s{ss so so} so so so}", "node",
                          json_text(agent, "Node"), "state", json_text(agent, "State"), "reason",
                          json_text(agent, "Reason"), "detail", json_text(agent, "Detail"), "until",
                          null_if_zero(json_number_at(agent, "Until")), "idle_seconds",
                          (json_int_t)(idle_since ? MAX(now - idle_since, 0) : 0), "choice", "name",
                          text_of(json_array_get(choice, 0)), "since",
                          null_if_zero(json_integer_value(json_array_get(choice, 1))), "until",
                          null_if_zero(json_integer_value(json_array_get(choice, 2))), "jobs",
                          jobs_at(json_object_get(agent, "Jobs"), now), "reservations",
                          name_members(json_object_get(agent, "Reservations"), reservation),
                          "problems", name_members(json_object_get(agent, "Problems"), problem)));
}

static void print_headline(const json_t *status)
{
    const char *state = json_text(status, "state"), *reason = json_text(status, "reason");
    AUTO_FREE char *why = reason_sentence(reason, json_text(status, "detail"));
    AUTO_FREE char *end =
        json_number_at(status, "until") ? moment_words(json_number_at(status, "until")) : NULL;

    if (!end && streq(reason, "choice"))
        end = text_copy(streq(state, "lending") ? "the owner next returns" : "\"syield auto\"");
    say(state_colour(state), "%s%s%s: %s.", state_words(state), end ? " until " : "",
        end ? end : "", why);
}

void print_jobs(const json_t *jobs)
{
    static const struct column columns[] = {
        {"JOB", SCOLS_FL_RIGHT},
        {"USER"},
        {"STATE"},
        {"CORES", SCOLS_FL_RIGHT},
        {"MEMORY", SCOLS_FL_RIGHT},
        {"GPUS", SCOLS_FL_RIGHT},
        {"RAN", SCOLS_FL_RIGHT},
        {"LEFT", SCOLS_FL_RIGHT},
        {"NAME", SCOLS_FL_TRUNC},
    };
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    const json_t *job = NULL;
    size_t i = 0;

    json_array_foreach (jobs, i, job) {
        json_int_t ran = json_number_at(job, "run_time"), limit = json_number_at(job, "time_limit");

        table_add(table,
                  (char *[]){
                      text_format("%lld", json_number_at(job, "id")),
                      text_copy(json_text(job, "user")),
                      text_copy(json_text(job, "state")),
                      text_format("%lld", json_number_at(job, "cores")),
                      json_number_at(job, "memory") ? bytes_words(json_number_at(job, "memory"))
                                                    : text_copy("-"),
                      text_format("%lld", json_number_at(job, "gpus")),
                      seconds_words(ran),
                      limit ? seconds_words(limit - ran) : text_copy("-"),
                      text_copy(json_text(job, "name")),
                  });
    }
    table_finish(table, true);
}

void print_reservations(const json_t *reservations, bool blank_line_before)
{
    static const struct column columns[] = {
        {"RESERVATION", SCOLS_FL_RIGHT}, {"FROM"}, {"UNTIL"}, {"JOBS", SCOLS_FL_TRUNC}};
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    const json_t *item = NULL;
    size_t i = 0;

    json_array_foreach (reservations, i, item)
        table_add(table, (char *[]){
                             text_format("%lld", json_number_at(item, "id")),
                             moment_words(json_number_at(item, "from")),
                             moment_words(json_number_at(item, "until")),
                             text_format("%s%s", json_flag(item, "eject") ? "ejected" : "paused",
                                         json_flag(item, "mine") ? ", but for the owner's" : ""),
                         });
    table_finish(table, blank_line_before);
}

static void print_problems(const json_t *status)
{
    const json_t *problem = NULL;
    size_t i = 0;

    json_array_foreach (json_object_get(status, "problems"), i, problem)
        say(RED, "Problem: %s", json_text(problem, "message"));
    if (i > 0)
        say(NULL, "\"syield doctor\" says how to mend it.");
}

static void print_held_gpus(const json_t *jobs)
{
    const json_t *job = NULL;
    size_t i = 0;

    json_array_foreach (jobs, i, job)
        if (json_number_at(job, "gpus") && streq(json_text(job, "state"), "paused"))
            say(NULL, "Job %lld keeps its GPU memory while paused; \"syield eject %lld\" frees it.",
                json_number_at(job, "id"), json_number_at(job, "id"));
}

int print_outcome(void)
{
    json_auto_t *status = status_fetch();

    if (!status)
        return EXIT_FAILURE;
    print_headline(status);
    print_problems(status);
    return EXIT_SUCCESS;
}

int command_status(const struct options *options)
{
    json_auto_t *status = status_fetch();

    if (!status)
        return EXIT_FAILURE;
    if (options->given & BIT(JSON)) {
        print_json(status);
        return EXIT_SUCCESS;
    }

    const json_t *jobs = json_object_get(status, "jobs");
    const char *node = json_text(status, "node");
    AUTO_FREE char *idle = seconds_words(json_number_at(status, "idle_seconds"));

    print_headline(status);
    say(NULL, "Node %s, %s%s, with %zu job%s.", *node ? node : "unknown",
        json_number_at(status, "idle_seconds") ? "idle for " : "in use",
        json_number_at(status, "idle_seconds") ? idle : "", json_array_size(jobs),
        plural(json_array_size(jobs)));
    print_problems(status);
    print_held_gpus(jobs);
    print_jobs(jobs);
    print_reservations(json_object_get(status, "reservations"), true);
    return EXIT_SUCCESS;
}
