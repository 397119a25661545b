/* The pieces that the parsers share. Each skips blanks, ignores letter case and the locale, and
 * moves *p past what it read, or returns false and leaves *p alone. */
#pragma once

#include <stdbool.h>
#include <time.h>

struct time_of_day {
    int seconds; /* from midnight, up to 24:00 */
    bool minutes_given;
    bool unsure; /* as "5" or "5:30": the morning, unless the afternoon was meant */
    bool twelve_hour;
};

/* From Monday. */
extern const char *const weekday_names[7];

const char *skip_blanks(const char *text);
bool scan_end(const char *const *p);
/* Any of the blank-separated words or signs. A word must not go on with a letter. */
bool scan_any(const char **p, const char *choices);
/* What stands between the ends of a range: "-", "..", "to" and the like. */
bool scan_dash(const char **p);
/* From `least` to `most` digits with no blank before them and no digit after. */
bool scan_digits(const char **p, int least, int most, int *ret);
/* "2", "1.5" or ".5" */
bool scan_number(const char **p, double *ret);
/* 0 for Monday. */
bool scan_weekday(const char **p, int *ret);
/* "8", "08:30", "8.30", "0830", "08:30:15", "5:30pm", "noon" or "midnight" */
bool scan_time_of_day(const char **p, struct time_of_day *ret);
/* A real date from 2000 to 2099, year first. Gives its 00:00 as by timegm(). */
bool scan_date(const char **p, time_t *ret);
