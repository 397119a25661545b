/* How many nodes a partition loses to a burst of jobs, by the hour of the week. No I/O, no clock.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "pool/margin/section.h"

#define WEEK_HOURS (7 * 24)
/* A margin must last until replacements have booted. */
#define BURST_MINUTES 5

struct forecast {
    bool known[WEEK_HOURS];
    double burst[WEEK_HOURS]; /* each week's counts as much as all the earlier ones together */

    time_t minute; /* of the last sample; 0 before the first */
    unsigned least_busy[BURST_MINUTES];
    unsigned peak; /* the largest burst of this hour */
};

/* True when an hour has gone on record. */
bool forecast_note(struct forecast *forecast, unsigned busy, time_t now);
/* An hour that is not yet on record gets the top of the range. */
unsigned forecast_margin(const struct forecast *forecast, struct range range, time_t now);

json_t *forecast_to_json(const struct forecast *forecast);
void forecast_from_json(struct forecast *forecast, const json_t *json);
