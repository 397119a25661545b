#include "common/explain.h"
#include "common/time/scan.h"
#include "common/time/text.h"

/* Days are given by their 00:00, as by timegm(). */
struct day {
    time_t first;
    int repeat; /* it comes again after so many days; 0 for never */
};

static time_t day_of(time_t moment)
{
    return moment_to_wall(moment) / DAY_SECONDS * DAY_SECONDS;
}

static int weekday_of(time_t day)
{
    return (int)((day / DAY_SECONDS + 3) % 7);
}

static bool scan_day(const char **p, time_t now, time_t after, struct day *ret)
{
    struct day day = {day_of(now)};
    int weekday = -1;

    if (scan_any(p, "tomorrow")) {
        day.first += DAY_SECONDS;
    } else if (!scan_any(p, "today")) {
        bool named = scan_weekday(p, &weekday);

        if (scan_date(p, &day.first)) {
            if (named && weekday != weekday_of(day.first))
                day.repeat = -1;
        } else if (named) {
            day.first = day_of(after);
            day.first += (weekday - weekday_of(day.first) + 7) % 7 * DAY_SECONDS;
            day.repeat = 7;
        } else {
            return false;
        }
    }
    *ret = day;
    return true;
}

/* What ISO 8601 allows after the seconds: a fraction, and "Z" or "+02:00". */
static bool scan_zone(const char **p, int *offset)
{
    struct time_of_day zone;
    double fraction = 0;

    if (**p == '.')
        scan_number(p, &fraction);
    if (scan_any(p, "Z UTC"))
        return true;

    const char *text = *p;
    bool east = scan_any(&text, "+");
    /* Only directly after the time, as "9:00 - 17:00" is no zone. */
    if ((!east && *text++ != '-') || !scan_time_of_day(&text, &zone) || zone.twelve_hour ||
        zone.seconds > (east ? 14 : 12) * 3600)
        return false;
    *offset = east ? zone.seconds : -zone.seconds;
    *p = text;
    return true;
}

int moment_parse(const char *text, time_t now, time_t after, time_t *ret, char **error)
{
    const char *p = text;
    struct day day = {day_of(after), 1};
    struct time_of_day time = {0};
    int offset = 0;

    if (scan_any(&p, "now") && scan_end(&p)) {
        *ret = now;
        return 0;
    }
    p = text;
    bool dated = scan_day(&p, now, after, &day);
    scan_any(&p, "T at ,");
    bool timed = scan_time_of_day(&p, &time);
    bool zoned = timed && day.repeat == 0 && scan_zone(&p, &offset);
    if (!dated)
        dated = scan_day(&p, now, after, &day);

    if (!scan_end(&p) || !(dated || timed))
        return refuse(error,
                      "\"%.80s\" is not a time; write it as 15:00, 3pm, tomorrow 9:00, Mon 08:00 "
                      "or 2027-04-02 08:00",
                      text);
    if (day.repeat < 0)
        return refuse(error, "\"%.80s\" has the wrong weekday; that date is a %s", text,
                      weekday_names[weekday_of(day.first)]);
    if (time.unsure && !time.minutes_given)
        return refuse(error, "\"%.80s\" may be morning or evening; add am or pm", text);

    time_t wall = day.first + time.seconds;
    *ret = zoned ? wall - offset : wall_to_moment(wall, after);
    if (day.repeat > 0 && *ret <= after)
        *ret = wall_to_moment(wall + day.repeat * DAY_SECONDS, after);
    return 0;
}

char *moment_format(time_t moment, time_t now)
{
    struct tm tm = {0};

    localtime_r(&moment, &tm);
    time_t days = (day_of(moment) - day_of(now)) / DAY_SECONDS;
    if (days == 0)
        return text_format("%02d:%02d", tm.tm_hour, tm.tm_min);
    if (days == 1)
        return text_format("tomorrow %02d:%02d", tm.tm_hour, tm.tm_min);
    if (days > 1 && days < 7)
        return text_format("%.3s %02d:%02d", weekday_names[weekday_of(day_of(moment))], tm.tm_hour,
                           tm.tm_min);
    return text_format("%d-%02d-%02d %02d:%02d", tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday,
                       tm.tm_hour, tm.tm_min);
}
