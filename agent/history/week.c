#include "agent/history/week.h"

#include <inttypes.h>
#include <sys/param.h>

#include "common/util.h"

static time_t length_of(const struct history_span *span)
{
    return span->until - span->from;
}

bool history_span_is(const struct history_span *span, const char *state, const char *reason,
                     const char *detail)
{
    return streq(span->reason, reason) && streq(span->state, state) && streq(span->detail, detail);
}

static const char *keep_text(struct history_week *week, const char *text)
{
    for (size_t i = 0; i < week->text_count; i++)
        if (streq(week->texts[i], text))
            return week->texts[i];
    return APPEND(week->texts, week->text_count) = text_copy(text);
}

void history_week_credit(struct history_week *week, struct history_span *span, const char *user,
                         usec_t core_time)
{
    size_t i = 0;

    while (i < span->share_count && i < MAX_SPAN_USERS && !streq(span->shares[i].user, user))
        i++;
    if (i == span->share_count)
        APPEND(span->shares, span->share_count) =
            (struct history_share){keep_text(week, i < MAX_SPAN_USERS ? user : OTHER_USERS)};
    span->shares[i].core_time += core_time;
}

struct history_span *history_week_add(struct history_week *week, time_t from, const char *state,
                                      const char *reason, const char *detail)
{
    APPEND(week->spans, week->count) = (struct history_span){from,
                                                             from,
                                                             moment_to_wall(from) / DAY_SECONDS,
                                                             keep_text(week, state),
                                                             keep_text(week, reason),
                                                             keep_text(week, detail)};
    return &week->spans[week->count - 1];
}

void history_week_remove(struct history_week *week, size_t index)
{
    struct history_span *span = &week->spans[index];

    free(span->shares);
    memmove(span, span + 1, (--week->count - index) * sizeof *span);
}

void history_week_clear(struct history_week *week)
{
    while (week->count > 0)
        history_week_remove(week, week->count - 1);
    while (week->text_count > 0)
        free(week->texts[--week->text_count]);
    free(week->texts);
    free(week->spans);
    *week = (struct history_week){0};
}

/* Moves the shorter of two like spans into the longer, and those between them out of its way. */
static void join(struct history_week *week, size_t first, size_t second)
{
    struct history_span *spans = week->spans;
    bool forward = length_of(&spans[first]) < length_of(&spans[second]);
    struct history_span *gone = &spans[forward ? first : second];
    struct history_span *kept = &spans[forward ? second : first];
    time_t shift = forward ? -length_of(gone) : length_of(gone);

    for (size_t i = first + 1; i < second; i++) {
        spans[i].from += shift;
        spans[i].until += shift;
    }
    *(forward ? &kept->from : &kept->until) += shift;
    for (size_t i = 0; i < gone->share_count; i++)
        history_week_credit(week, kept, gone->shares[i].user, gone->shares[i].core_time);
    history_week_remove(week, (size_t)(gone - spans));
}

static void shrink_by_one(struct history_week *week)
{
    const struct history_span *spans = week->spans;
    size_t first = 0, second = 0, shortest = 0, past = week->count - 1;
    time_t least = TIME_NEVER;

    for (size_t i = 0; i < past; i++) {
        size_t j = i + 1;

        if (length_of(&spans[i]) < length_of(&spans[shortest]))
            shortest = i;
        while (j < past &&
               !history_span_is(&spans[j], spans[i].state, spans[i].reason, spans[i].detail))
            j++;
        if (j == past)
            continue;

        time_t moved = MIN(length_of(&spans[i]), length_of(&spans[j]));
        time_t cost = moved * imaxabs(spans[j].from - spans[i].until);
        if (spans[i].day != spans[j].day)
            cost += TIME_NEVER / 2;
        if (cost < least) {
            least = cost;
            first = i;
            second = j;
        }
    }
    if (second > 0)
        join(week, first, second);
    else
        history_week_remove(week, shortest);
}

void history_week_shrink(struct history_week *week, size_t limit)
{
    if (week->count <= limit)
        return;
    while (week->count > limit)
        shrink_by_one(week);
    week->spans = must(reallocarray(week->spans, limit, sizeof *week->spans));
}

json_t *history_week_to_json(const struct history_week *week)
{
    json_t *spans = must(json_array());

    for (size_t i = 0; i < week->count; i++) {
        const struct history_span *span = &week->spans[i];
        json_t *users = must(json_object());

        for (size_t j = 0; j < span->share_count; j++)
            json_object_set_new(users, span->shares[j].user,
                                json_integer((json_int_t)core_seconds(&span->shares[j])));
        json_array_append_new(spans,
                              json_pack("[IIssso]", (json_int_t)span->from, (json_int_t)span->until,
                                        span->state, span->reason, span->detail, users));
    }
    return must(json_pack("{sIso}", "week", (json_int_t)week->number, "spans", spans));
}

static void add_stored_span(struct history_week *week, json_t *item)
{
    json_int_t from = 0, until = 0;
    const char *state = NULL, *reason = NULL, *detail = NULL, *user = NULL;
    json_t *users = NULL, *seconds = NULL;

    if (json_unpack(item, "[IIssso]", &from, &until, &state, &reason, &detail, &users) < 0 ||
        from < 0 || until < from || until - from > 2 * WEEK_SECONDS ||
        from / WEEK_SECONDS < week->number - 1 || from / WEEK_SECONDS - 1 > week->number)
        return;

    struct history_span *span = history_week_add(week, from, state, reason, detail);
    span->until = until;
    json_object_foreach (users, user, seconds)
        if (json_integer_value(seconds) > 0)
            history_week_credit(week, span, user, (usec_t)json_integer_value(seconds) * SEC);
}

void history_week_from_json(struct history_week *week, json_t *object)
{
    size_t index = 0;
    json_t *item = NULL;

    week->number = MAX(json_integer_value(json_object_get(object, "week")), 0);
    json_array_foreach (json_object_get(object, "spans"), index, item)
        add_stored_span(week, item);
}
