/* Times as people type them, and as we write them back. docs/settings.md gives the forms.
 *
 * A parser returns 0, or -EINVAL with a message in *error (see common/explain.h) and its result
 * untouched. A formatter returns text to free, which its parser reads back to the same value. */
#pragma once

#include "common/time/calendar.h"

#define MAX_SPAN (366 * DAY)

/* "90s", "1h30min", "1.5 hours" */
int span_parse(const char *text, usec_t *ret, char **error);
char *span_format(usec_t span);

/* "15:00", "3pm", "tomorrow 9:00", "Mon 08:00" or ISO 8601. Today and tomorrow count from `now`. A
 * time or weekday with no date is the first such moment later than `after`. */
int moment_parse(const char *text, time_t now, time_t after, time_t *ret, char **error);
/* To the minute, and as short as is clear at `now`: "15:00", "Mon 08:00", "2027-04-02 08:00". */
char *moment_format(time_t moment, time_t now);

/* "Mon-Fri 08:00-18:00, Sat 10am-2pm"; empty for no hours. */
int week_parse(const char *text, struct week *ret, char **error);
char *week_format(const struct week *week);

/* "2027-04-02, 2027-12-24..2028-01-01"; empty for none. */
int holidays_parse(const char *text, struct holidays *ret, char **error);
char *holidays_format(const struct holidays *holidays);
