/* The weeks take turns in a ring of files, so a change rewrites one week and nothing is ever
 * deleted. Spans are cut at local midnight, so a day's totals are exact. */
#include "agent/history/history.h"

#include <inttypes.h>
#include <sys/param.h>

#include "agent/history/week.h"
#include "agent/resident.h"
#include "common/util.h"

#define FORMAT 1
#define WEEKS 54
#define RECENT_WEEKS 5
#define RECENT_SPANS 512
#define OLD_SPANS 96
/* What a crash may lose: the latest changes, and the growth of the current span. */
#define SAVE_CHANGE_AFTER MINUTE
#define SAVE_GROWTH_AFTER (15 * MINUTE)
/* The clocks may differ by this many seconds before we take it for sleep or a step. */
#define CLOCK_SLACK 2

struct history {
    struct store *store;
    struct history_week weeks[WEEKS];
    struct history_week *current; /* its last span is the current one; NULL before the first */
    struct history_use *uses;
    size_t use_count;
    struct now noted;
    time_t midnight; /* the next one */
    usec_t saved;
    bool changed;
};

static char *file_name(ptrdiff_t slot)
{
    return text_format("history-%02td.json", slot);
}

static void save(struct history *history, const struct history_week *week)
{
    AUTO_FREE char *name = file_name(week - history->weeks);

    store_save(history->store, name, FORMAT, history_week_to_json(week));
    /* A week as JSON takes ten times the room that it does here. */
    stay_resident();
}

struct history *history_new(struct store *store)
{
    struct history *history = NEW(struct history);

    history->store = store;
    for (int slot = 0; slot < WEEKS; slot++) {
        AUTO_FREE char *name = file_name(slot);
        json_auto_t *stored = store_load(store, name, FORMAT);

        history_week_from_json(&history->weeks[slot], stored);
    }
    return history;
}

static struct history_span *last_span(const struct history_week *week)
{
    return week && week->count > 0 ? &week->spans[week->count - 1] : NULL;
}

static void turn_to_week(struct history *history, time_t number)
{
    struct history_week *week = &history->weeks[number % WEEKS];

    if (week == history->current && week->number == number)
        return;
    if (history->current)
        save(history, history->current);
    if (week->number != number)
        history_week_clear(week);
    week->number = number;
    history->current = week;

    for (week = history->weeks; week < history->weeks + WEEKS; week++)
        if (week->number < number - RECENT_WEEKS && week->count > OLD_SPANS) {
            history_week_shrink(week, OLD_SPANS);
            save(history, week);
        }
}

static void begin_span(struct history *history, time_t from, const char *state, const char *reason,
                       const char *detail)
{
    struct history_span *last = last_span(history->current);

    if (last && last->from == last->until && last->share_count == 0)
        history_week_remove(history->current, history->current->count - 1);
    turn_to_week(history, MAX(from, 0) / WEEK_SECONDS);
    last = last_span(history->current);
    if (!last || last->until != from || from == day_start(from, 0) ||
        !history_span_is(last, state, reason, detail))
        history_week_add(history->current, from, state, reason, detail);
    history_week_shrink(history->current, RECENT_SPANS);
    history->midnight = day_start(from, 1);
    history->changed = true;
}

/* Goes on with what the current span says, in a new one. */
static void split_span(struct history *history, time_t from)
{
    const struct history_span *span = last_span(history->current);
    AUTO_FREE char *state = text_copy(span->state);
    AUTO_FREE char *reason = text_copy(span->reason);
    AUTO_FREE char *detail = text_copy(span->detail);

    begin_span(history, from, state, reason, detail);
}

static void extend_span(struct history *history, time_t until, usec_t elapsed)
{
    struct history_span *span = last_span(history->current);

    span->until = MAX(span->until, until);
    for (size_t i = 0; i < history->use_count && elapsed > 0; i++)
        history_week_credit(history->current, span, history->uses[i].user,
                            history->uses[i].cores * elapsed);
}

/* Books the time since the last note. */
static void catch_up(struct history *history, struct now now)
{
    struct now then = history->noted;

    history->noted = now;
    if (!history->current)
        return;

    usec_t elapsed = now.mono - then.mono;
    time_t awake_until = then.wall + (time_t)(elapsed / SEC);
    bool jumped = imaxabs(now.wall - awake_until) > CLOCK_SLACK;
    time_t until = jumped ? awake_until : now.wall;

    for (time_t from = then.wall; history->midnight > from && history->midnight <= until;) {
        usec_t part = MIN(elapsed, (usec_t)(history->midnight - from) * SEC);

        from = history->midnight;
        extend_span(history, from, part);
        split_span(history, from);
        elapsed -= part;
    }
    extend_span(history, until, elapsed);
    if (jumped)
        split_span(history, now.wall);
}

static void keep_uses(struct history *history, const struct history_use *uses, size_t count)
{
    bool same = count == history->use_count;

    for (size_t i = 0; i < count && same; i++)
        same =
            uses[i].cores == history->uses[i].cores && streq(uses[i].user, history->uses[i].user);
    if (same)
        return;
    while (history->use_count > 0)
        free((char *)history->uses[--history->use_count].user);
    for (size_t i = 0; i < count; i++)
        APPEND(history->uses, history->use_count) =
            (struct history_use){text_copy(uses[i].user), uses[i].cores};
}

void history_note(struct history *history, const struct history_moment *moment, struct now now)
{
    catch_up(history, now);
    keep_uses(history, moment->uses, moment->use_count);

    const struct history_span *span = last_span(history->current);
    if (!span || !history_span_is(span, moment->state, moment->reason, moment->detail))
        begin_span(history, now.wall, moment->state, moment->reason, moment->detail);

    if (now.mono - history->saved >= (history->changed ? SAVE_CHANGE_AFTER : SAVE_GROWTH_AFTER)) {
        save(history, history->current);
        history->saved = now.mono;
        history->changed = false;
    }
}

void history_free(struct history *history, struct now now)
{
    if (!history)
        return;
    catch_up(history, now);
    if (history->current)
        save(history, history->current);
    for (int slot = 0; slot < WEEKS; slot++)
        history_week_clear(&history->weeks[slot]);
    keep_uses(history, NULL, 0);
    free(history->uses);
    free(history);
}

struct tally history_tally(const struct history *history, struct now now)
{
    struct tally tally = {0};
    int64_t today = day_number(now.wall);
    const struct history_span *last = last_span(history->current);
    bool lends = last && state_is_lent(last->state);

    tally_add(&tally, today, lends ? (int64_t)((now.mono - history->noted.mono) / SEC) : 0);
    for (const struct history_week *week = history->weeks; week < history->weeks + WEEKS; week++)
        for (const struct history_span *s = week->spans; s < week->spans + week->count; s++)
            if (s->day <= today)
                tally_add(&tally, s->day, state_is_lent(s->state) ? s->until - s->from : 0);
    return tally;
}

static int append_span(sd_bus_message *message, const struct history_span *span)
{
    int r = sd_bus_message_open_container(message, 'r', "xxsssa(st)");

    if (r >= 0)
        r = sd_bus_message_append(message, "xxsss", (int64_t)span->from, (int64_t)span->until,
                                  span->state, span->reason, span->detail);
    if (r >= 0)
        r = sd_bus_message_open_container(message, 'a', "(st)");
    for (size_t i = 0; i < span->share_count && r >= 0; i++)
        r = sd_bus_message_append(message, "(st)", span->shares[i].user,
                                  core_seconds(&span->shares[i]));
    if (r >= 0)
        r = sd_bus_message_close_container(message);
    return r < 0 ? r : sd_bus_message_close_container(message);
}

int history_append(struct history *history, sd_bus_message *message, time_t since, struct now now)
{
    catch_up(history, now);

    time_t latest = history->current ? history->current->number : now.wall / WEEK_SECONDS;
    int r = sd_bus_message_open_container(message, 'a', "(xxsssa(st))");

    for (time_t number = MAX(latest - WEEKS + 1, 0); number <= latest; number++) {
        const struct history_week *week = &history->weeks[number % WEEKS];

        for (size_t i = 0; i < week->count && week->number == number && r >= 0; i++)
            if (week->spans[i].until >= since)
                r = append_span(message, &week->spans[i]);
    }
    return r < 0 ? r : sd_bus_message_close_container(message);
}
