#include <sys/param.h>

#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/summary.h"
#include "cli/words.h"
#include "common/command/output.h"
#include "common/time/text.h"

#define DEFAULT_DAYS 7
#define LATEST_SPANS 10
#define NAMED_CAUSES 3

static char *hours_words(json_int_t seconds)
{
    return text_format("%.*f", seconds > 0 && seconds < 3600 ? 2 : 1, (double)seconds / 3600);
}

static char *date_words(time_t moment, bool with_time)
{
    char text[64] = "";
    struct tm tm = {0};

    localtime_r(&moment, &tm);
    (void)strftime(text, sizeof text, with_time ? "%a %F %R" : "%a %F", &tm);
    return text_copy(text);
}

/* "firefox 9h, work hours 1h" */
static char *causes_words(const json_t *period)
{
    const json_t *causes = json_object_get(period, "kept_by");
    char *text = text_copy("");

    for (size_t i = 0; i < MIN(json_array_size(causes), NAMED_CAUSES); i++) {
        const json_t *cause = json_array_get(causes, i);
        AUTO_FREE char *length = seconds_words(json_number_at(cause, "seconds"));

        text_append(&text, "%s%s %s", i ? ", " : "",
                    reason_label(json_text(cause, "reason"), json_text(cause, "detail")), length);
    }
    return text;
}

static void print_period(const char *title, const json_t *period)
{
    AUTO_FREE char *lent = seconds_words(json_number_at(period, "lent_seconds"));
    AUTO_FREE char *given = hours_words(json_number_at(period, "core_seconds"));
    AUTO_FREE char *causes = causes_words(period);

    if (!*causes && json_number_at(period, "lent_seconds") == 0) {
        say(NULL, "%s: no record, as the machine or the agent was off.", title);
        return;
    }
    say(BOLD, "%s: lent for %s, giving %s core-hours.", title, lent, given);
    if (*causes)
        say(NULL, "  Kept from lending by %s.", causes);
}

static void print_days(const json_t *days)
{
    static const struct column columns[] = {{"DAY"},
                                            {"LENT", SCOLS_FL_RIGHT},
                                            {"CORE-HOURS", SCOLS_FL_RIGHT},
                                            {"KEPT BY", SCOLS_FL_TRUNC}};
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    const json_t *day = NULL;
    size_t i = 0;

    json_array_foreach (days, i, day)
        table_add(table,
                  (char *[]){date_words(json_number_at(day, "from"), false),
                             seconds_words(json_number_at(day, "lent_seconds")),
                             hours_words(json_number_at(day, "core_seconds")), causes_words(day)});
    table_finish(table, true);
}

static void print_users(const json_t *users)
{
    static const struct column columns[] = {{"USER"}, {"CORE-HOURS", SCOLS_FL_RIGHT}};
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    const json_t *use = NULL;
    size_t i = 0;

    json_array_foreach (users, i, use)
        table_add(table, (char *[]){text_copy(json_text(use, "user")),
                                    hours_words(json_number_at(use, "core_seconds"))});
    table_finish(table, true);
}

static char *users_words(const json_t *span)
{
    char *text = text_copy("");
    const json_t *use = NULL;
    size_t i = 0;

    json_array_foreach (json_object_get(span, "users"), i, use)
        text_append(&text, "%s%s", i ? ", " : "", json_text(use, "user"));
    return text;
}

static void print_spans(const json_t *spans, size_t most)
{
    static const struct column columns[] = {
        {"FROM"}, {"FOR", SCOLS_FL_RIGHT}, {"STATE"}, {"WHY"}, {"JOBS OF", SCOLS_FL_TRUNC}};
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    size_t count = json_array_size(spans);

    for (size_t i = count - MIN(count, most); i < count; i++) {
        const json_t *span = json_array_get(spans, i);

        table_add(table,
                  (char *[]){
                      date_words(json_number_at(span, "from"), true),
                      seconds_words(json_number_at(span, "until") - json_number_at(span, "from")),
                      text_copy(json_text(span, "state")),
                      text_copy(reason_label(json_text(span, "reason"), json_text(span, "detail"))),
                      users_words(span)});
    }
    table_finish(table, true);
    if (count > most)
        say(NULL, "These are the latest %zu of %zu; --all lists them all.", most, count);
}

int command_history(const struct options *options)
{
    const char *last = options->values[OPTION_LAST];
    AUTO_FREE char *error = NULL;
    time_t now = clock_now().wall;
    usec_t length = 0;

    if (last && span_parse(last, &length, &error) < 0)
        return usage_error("--last: %s", error);

    time_t since = last ? now - (time_t)(length / SEC) : day_start(now, 1 - DEFAULT_DAYS);
    /* Far enough back for last night in any case. */
    json_auto_t *results = agent_call("GetHistory", "x", (int64_t)MIN(since, day_start(now, -2)));
    if (!results)
        return EXIT_FAILURE;

    json_auto_t *summary = history_summarize(json_array_get(results, 0), since, clock_now().wall);
    if (options->given & BIT(JSON)) {
        print_json(summary);
        return EXIT_SUCCESS;
    }

    AUTO_FREE char *start = date_words(since, true);
    AUTO_FREE char *title = text_format("Since %s", start);
    print_period(title, summary);
    print_period("Last night", json_object_get(summary, "last_night"));
    print_days(json_object_get(summary, "days"));
    print_users(json_object_get(summary, "users"));
    print_spans(json_object_get(summary, "spans"),
                options->given & BIT(ALL) ? SIZE_MAX : LATEST_SPANS);
    return EXIT_SUCCESS;
}
