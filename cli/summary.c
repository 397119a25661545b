#include "cli/summary.h"

#include <sys/param.h>

#include "cli/agent.h"
#include "common/policy/decide.h"
#include "common/time/calendar.h"
#include "common/util.h"

#define NIGHT_BEGINS (20 * 3600)
#define NIGHT_ENDS (6 * 3600)

static void add_to(json_t *object, const char *key, json_int_t amount)
{
    json_object_set_new(object, key, json_integer(json_number_at(object, key) + amount));
}

/* Adds to the row that equals `row` but for `key`, and keeps the largest first. */
static void tally(json_t *rows, json_t *row, const char *key, json_int_t amount)
{
    size_t at = 0;

    for (; at < json_array_size(rows); at++) {
        json_object_set(row, key, json_object_get(json_array_get(rows, at), key));
        if (json_equal(row, json_array_get(rows, at))) {
            json_array_remove(rows, at);
            break;
        }
        json_object_del(row, key);
    }
    add_to(row, key, amount);
    while (at > 0 && json_number_at(json_array_get(rows, at - 1), key) < json_number_at(row, key))
        at--;
    json_array_insert_new(rows, at, row);
}

static json_t *period_new(time_t from, time_t until)
{
    return must(json_pack("{sI sI si si s[] s[]}", "from", (json_int_t)from, "until",
                          (json_int_t)until, "lent_seconds", 0, "core_seconds", 0, "users",
                          "kept_by"));
}

/* Counts the part of the span that lies in the period. */
static void period_add(json_t *period, const json_t *span)
{
    json_int_t from = json_number_at(span, "from"), until = json_number_at(span, "until");
    json_int_t inside =
        MIN(until, json_number_at(period, "until")) - MAX(from, json_number_at(period, "from"));
    const char *state = json_text(span, "state");
    const json_t *use = NULL;
    size_t i = 0;

    if (inside < 0 || (inside == 0 && until > from))
        return;
    if (state_is_lent(state))
        add_to(period, "lent_seconds", inside);
    else if (inside > 0)
        tally(json_object_get(period, "kept_by"),
              json_pack("{ssss}", "reason", json_text(span, "reason"), "detail",
                        json_text(span, "detail")),
              "seconds", inside);

    json_array_foreach (json_object_get(span, "users"), i, use) {
        json_int_t seconds = json_number_at(use, "core_seconds");

        if (until > from)
            seconds = seconds * inside / (until - from);
        add_to(period, "core_seconds", seconds);
        tally(json_object_get(period, "users"), json_pack("{ss}", "user", json_text(use, "user")),
              "core_seconds", seconds);
    }
}

/* The latest night that has ended. */
static json_t *last_night(time_t now)
{
    time_t today = (moment_to_wall(now) - NIGHT_ENDS) / DAY_SECONDS * DAY_SECONDS;

    return period_new(wall_to_moment(today - DAY_SECONDS + NIGHT_BEGINS, 0),
                      wall_to_moment(today + NIGHT_ENDS, 0));
}

static void add_to_day(json_t *days, const json_t *span, time_t from, time_t since)
{
    time_t start = MAX(day_start(from, 0), since);
    size_t at = json_array_size(days);

    /* The spans are in order unless the clock was set back. */
    while (at > 0 && json_number_at(json_array_get(days, at - 1), "from") >= start)
        at--;
    if (json_number_at(json_array_get(days, at), "from") != start)
        json_array_insert_new(days, at, period_new(start, day_start(from, 1)));
    period_add(json_array_get(days, at), span);
}

json_t *history_summarize(const json_t *spans, time_t since, time_t now)
{
    static const char *const span_members[] = {"from",   "until", "state", "reason",
                                               "detail", "users", NULL};
    static const char *const use_members[] = {"user", "core_seconds", NULL};
    json_auto_t *named = name_members(spans, span_members);
    json_t *summary = period_new(since, now), *night = last_night(now);
    json_t *days = must(json_array()), *listed = must(json_array()), *span = NULL;
    size_t i = 0;

    json_array_foreach (named, i, span) {
        json_object_set_new(span, "users",
                            name_members(json_object_get(span, "users"), use_members));
        period_add(night, span);
        if (json_number_at(span, "until") <= since && json_number_at(span, "from") < since)
            continue;
        period_add(summary, span);
        time_t from = MAX(json_number_at(span, "from"), since);
        do
            add_to_day(days, span, from, since);
        while ((from = day_start(from, 1)) < json_number_at(span, "until"));
        json_array_append(listed, span);
    }
    json_object_set_new(summary, "last_night", night);
    json_object_set_new(summary, "days", days);
    json_object_set_new(summary, "spans", listed);
    return summary;
}
