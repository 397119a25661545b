/* One week of the history, which is one file of the store. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "common/time/calendar.h"

#define WEEK_SECONDS (7 * DAY_SECONDS)
#define MAX_SPAN_USERS 32
/* Stands for the users past that many. */
#define OTHER_USERS "(others)"

struct history_span {
    time_t from, until;
    time_t day; /* the local one, from the epoch */
    const char *state, *reason, *detail;
    struct history_share {
        const char *user;
        usec_t core_time;
    } * shares;
    size_t share_count;
};

struct history_week {
    time_t number; /* from the epoch */
    struct history_span *spans;
    size_t count;
    char **texts; /* each text of the spans once, as a year of them stays in memory */
    size_t text_count;
};

static inline uint64_t core_seconds(const struct history_share *share)
{
    return (share->core_time + SEC / 2) / SEC;
}

bool history_span_is(const struct history_span *span, const char *state, const char *reason,
                     const char *detail);
void history_week_credit(struct history_week *week, struct history_span *span, const char *user,
                         usec_t core_time);

struct history_span *history_week_add(struct history_week *week, time_t from, const char *state,
                                      const char *reason, const char *detail);
void history_week_remove(struct history_week *week, size_t index);
void history_week_clear(struct history_week *week);
/* Joins like spans until `limit` are left, within a day where it can. The totals stay true, and the
 * times move as little as they can. The last span stays the last. */
void history_week_shrink(struct history_week *week, size_t limit);

json_t *history_week_to_json(const struct history_week *week);
/* Leaves out what is not a span of that week. */
void history_week_from_json(struct history_week *week, json_t *object);
