#include "cli/doctor/doctor.h"

#include <errno.h>
#include <stdarg.h>

#include "cli/agent.h"
#include "cli/commands.h"
#include "common/command/output.h"
#include "common/settings/layers.h"
#include "config.h"

/* We promise an answer within 5 s. Slurm gets what the others leave. */
#define PATIENCE (4500 * MSEC)
#define AGENT_PATIENCE (1500 * MSEC)

static const char *const verdict_names[] = {"ok", "unknown", "warning", "failed"};

void exam_note(struct exam *exam, const char *name, enum verdict verdict, const char *fix,
               const char *format, ...)
{
    va_list args;

    va_start(args, format);
    AUTO_FREE char *message = clean_format(format, args);
    va_end(args);
    json_array_append_new(exam->checks,
                          json_pack("{ss ss ss ss?}", "name", name, "result",
                                    verdict_names[verdict], "message", message, "fix", fix));
}

const char *exam_problem(const struct exam *exam, const char *token)
{
    const json_t *problem = NULL;
    size_t i = 0;

    json_array_foreach (json_object_get(exam->agent, "Problems"), i, problem)
        if (streq(text_of(json_array_get(problem, 0)), token))
            return text_of(json_array_get(problem, 1));
    return NULL;
}

bool exam_relay(struct exam *exam, const char *name, const char *token, const char *fix)
{
    const char *problem = exam_problem(exam, token);

    if (problem)
        exam_note(exam, name, VERDICT_FAILED, fix, "The agent reports: %s", problem);
    return problem != NULL;
}

static void examine_agent(struct exam *exam)
{
    AUTO_FREE char *error = NULL;

    exam->agent = agent_read(AGENT_PATIENCE, &error);
    if (!exam->agent) {
        exam_note(exam, "agent", VERDICT_FAILED,
                  "Run \"sudo systemctl restart slurm-yield-agent\". If that does not help, "
                  "\"journalctl -u slurm-yield-agent\" says why.",
                  "Jobs will not give way to the owner: %s", error);
        return;
    }
    if (*json_text(exam->agent, "Node"))
        exam->node = text_copy(json_text(exam->agent, "Node"));
    if (exam_relay(exam, "agent", "state-unsaved",
                   "Free some space for the agent's state folder, and see that it can be written."))
        return;
    if (streq(json_text(exam->agent, "Version"), VERSION))
        exam_note(exam, "agent", VERDICT_OK, NULL, "Version " VERSION " is running");
    else
        exam_note(exam, "agent", VERDICT_WARNING,
                  "Run \"sudo systemctl restart slurm-yield-agent\".",
                  "Version %s is running, but " VERSION " is installed",
                  json_text(exam->agent, "Version"));
}

/* The file is read anew, so that a fault shows before the next start trips over it. */
static void examine_settings(struct exam *exam)
{
    static const char fix[] =
        "Mend that line, then run \"sudo systemctl reload-or-restart slurm-yield-agent\".";
    struct layers *layers = layers_new();
    AUTO_FREE char *error = NULL;
    int r = layers_read_file(layers, AGENT_CONF, &error);

    if (!exam->node)
        text_replace(&exam->node, layers_settings(layers)->node.name);
    layers_free(layers);

    if (exam_relay(exam, "settings", "settings", fix))
        return;
    if (r == -EACCES)
        exam_note(exam, "settings", VERDICT_UNKNOWN, "Run \"sudo syield doctor\".", "%s", error);
    else if (r < 0 && r != -ENOENT)
        exam_note(exam, "settings", VERDICT_FAILED, fix, "%s", error);
    else
        exam_note(exam, "settings", VERDICT_OK, NULL, "No fault found");
}

static enum verdict verdict_of(const json_t *check)
{
    return text_lookup(verdict_names, LENGTH(verdict_names), json_text(check, "result"));
}

static void print_checks(const json_t *checks)
{
    static const char *const colours[] = {GREEN, NULL, YELLOW, RED};
    const json_t *check = NULL;
    size_t i = 0;

    json_array_foreach (checks, i, check) {
        AUTO_FREE char *margin =
            text_format("%-8s %-12s", json_text(check, "result"), json_text(check, "name"));
        AUTO_FREE char *fix_margin = text_format("%*s", (int)strlen(margin), "fix: ");

        say_wrapped(colours[verdict_of(check)], margin, json_text(check, "message"));
        if (*json_text(check, "fix"))
            say_wrapped(NULL, fix_margin, json_text(check, "fix"));
    }
}

int command_doctor(const struct options *options)
{
    json_auto_t *checks = must(json_array());
    struct exam exam = {checks, .deadline = clock_usec(CLOCK_MONOTONIC) + PATIENCE};
    size_t counts[VERDICT_FAILED + 1] = {0}, i = 0;
    const json_t *check = NULL;

    examine_agent(&exam);
    examine_settings(&exam);
    examine_presence(&exam);
    examine_polkit(&exam);
    examine_tray(&exam);
    examine_swap(&exam);
    examine_slurm(&exam);
    json_decref(exam.agent);
    free(exam.node);

    json_array_foreach (checks, i, check)
        counts[verdict_of(check)]++;
    if (options->given & BIT(JSON)) {
        json_auto_t *report = json_pack("{sb sO}", "ok", !counts[VERDICT_FAILED], "checks", checks);

        print_json(report);
    } else {
        print_checks(checks);
        putchar('\n');
        say(BOLD, "Failures: %zu. Warnings: %zu.", counts[VERDICT_FAILED], counts[VERDICT_WARNING]);
    }
    return counts[VERDICT_FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}
