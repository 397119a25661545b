#include "common/explain.h"
#include "common/time/scan.h"
#include "common/time/text.h"

/* A set of days has a bit for each, from Monday. */
#define WEEKDAYS 0x1fU
#define WEEKEND 0x60U
#define EVERY_DAY 0x7fU
#define NOON (12 * 60)

static int refuse_at(const char *p, char **error)
{
    static const char example[] = "write days and then hours, as in Mon-Fri 08:00-18:00";

    if (scan_end(&p))
        return refuse(error, "the hours are cut short; %s", example);
    return refuse(error, "cannot read \"%.40s\"; %s", skip_blanks(p), example);
}

/* "Mon", "Fri-Mon" or "weekdays"; 0 if there is none. */
static unsigned scan_days(const char **p)
{
    int first = 0, last = 0;

    if (scan_any(p, "weekdays"))
        return WEEKDAYS;
    if (scan_any(p, "weekends weekend"))
        return WEEKEND;

    const char *text = *p;
    if (scan_any(&text, "daily everyday") || (scan_any(&text, "every") && scan_any(&text, "day"))) {
        *p = text;
        return EVERY_DAY;
    }
    if (!scan_weekday(p, &first))
        return 0;
    text = *p;
    if (scan_dash(&text) && scan_weekday(&text, &last))
        *p = text;
    else
        last = first;

    unsigned days = 1U << last;
    for (int day = first; day != last; day = (day + 1) % 7)
        days |= 1U << day;
    return days;
}

static bool starts_with_time(const char *p)
{
    struct time_of_day time;

    return scan_time_of_day(&p, &time);
}

/* Reads "8-18", "22:00-06:00" or "18:00-Mon 08:00" into the minutes from the day's 00:00. `range`
 * comes in with the range before it on the same days, if any. */
static int read_range(const char **p, unsigned days, int range[2], char **error)
{
    const char *start = skip_blanks(*p);
    struct time_of_day from, until;
    int last_day = 0;

    if (!scan_time_of_day(p, &from) || !scan_dash(p))
        return refuse_at(*p, error);
    bool one_day = (days & (days - 1)) == 0;
    bool to_day = one_day && scan_weekday(p, &last_day);
    if (!scan_time_of_day(p, &until))
        return refuse_at(*p, error);

    int length = (int)(*p - start), first = from.seconds / 60 % DAY_MINUTES,
        end = until.seconds / 60;
    if (from.seconds % 60 || until.seconds % 60)
        return refuse(error, "\"%.*s\" has seconds; give whole minutes", length, start);
    if (to_day) {
        end += (last_day - __builtin_ctz(days) + 7) % 7 * DAY_MINUTES;
        end += end <= first ? WEEK_MINUTES : 0;
    } else if (from.unsure && until.twelve_hour && first + NOON < end) {
        first += NOON; /* 1-5pm */
    } else if ((until.unsure && end <= first && (first < NOON + 60 || from.twelve_hour)) ||
               (from.unsure && first < range[1] && range[1] <= NOON + 60)) {
        /* 9-5, or the end of "8-12, 1-5" */
        return refuse(error,
                      "\"%.*s\" may mean the afternoon or the night; add am and pm, or use the "
                      "24-hour clock, as in 09:00-17:00",
                      length, start);
    } else if (end == first) {
        return refuse(error, "\"%.*s\" ends as it begins; a whole day is 00:00-24:00", length,
                      start);
    }
    range[0] = first;
    range[1] = end < first ? end + DAY_MINUTES : end;
    return 0;
}

static void add_on_days(struct week *week, unsigned days, int from, int until)
{
    for (int day = 0; day < 7; day++)
        if (days & 1U << day)
            week_add(week, day * DAY_MINUTES + from, day * DAY_MINUTES + until);
}

/* Days and then hours. Either may be missing, and then means all. */
static int read_group(const char **p, struct week *week, char **error)
{
    unsigned days = 0;
    int range[2] = {0, 0};

    for (unsigned more; (more = scan_days(p)); scan_any(p, ", & / and"))
        days |= more;
    scan_any(p, ": from");
    if (days && !starts_with_time(*p)) {
        add_on_days(week, days, 0, DAY_MINUTES);
        return scan_end(p) || scan_any(p, ";") ? 0 : refuse_at(*p, error);
    }
    do {
        if (read_range(p, days ? days : EVERY_DAY, range, error) < 0)
            return -EINVAL;
        add_on_days(week, days ? days : EVERY_DAY, range[0], range[1]);
        scan_any(p, ", ; & and");
    } while (starts_with_time(*p));

    /* "8-18 Mon-Fri" must not come to mean every day, and those days whole. */
    return days || scan_end(p) ? 0 : refuse_at(*p, error);
}

int week_parse(const char *text, struct week *ret, char **error)
{
    struct week week = {0};

    while (!scan_end(&text))
        if (read_group(&text, &week, error) < 0)
            return -EINVAL;
    *ret = week;
    return 0;
}

/* How many minutes of the day after `day` belong to a night that is written on `day`. */
static int spill(const struct week *week, int day)
{
    int midnight = (day + 1) * DAY_MINUTES, before = 0, after = 0;

    while (before < DAY_MINUTES && week_has(week, midnight - before - 1))
        before++;
    while (after < DAY_MINUTES && week_has(week, midnight + after))
        after++;
    return before > 0 && before + after < DAY_MINUTES ? after : 0;
}

static char *format_day(const struct week *week, int day)
{
    char *text = text_copy("");

    for (int from = spill(week, (day + 6) % 7); from < DAY_MINUTES; from++) {
        int until = from;

        while (until < DAY_MINUTES && week_has(week, day * DAY_MINUTES + until))
            until++;
        if (until == from)
            continue;

        int shown = until == DAY_MINUTES && spill(week, day) ? spill(week, day) : until;
        text_append(&text, "%s%02d:%02d-%02d:%02d", *text ? "," : "", from / 60, from % 60,
                    shown / 60, shown % 60);
        from = until;
    }
    return text;
}

static void append_days(char **text, unsigned days)
{
    for (int first = 0; days; first++) {
        int last = first;

        if (!(days & 1U << first))
            continue;
        while (days & 2U << last)
            last++;
        days &= ~0U << (last + 1);
        text_append(text, "%.3s", weekday_names[first]);
        if (last > first)
            text_append(text, "-%.3s", weekday_names[last]);
        text_append(text, days ? "," : " ");
    }
}

char *week_format(const struct week *week)
{
    char *text = text_copy(""), *hours[7];
    unsigned written = 0;

    for (int day = 0; day < 7; day++)
        hours[day] = format_day(week, day);
    for (int day = 0; day < 7; day++) {
        unsigned alike = 0;

        if (!*hours[day] || written & 1U << day)
            continue;
        for (int other = day; other < 7; other++)
            alike |= (unsigned)streq(hours[day], hours[other]) << other;
        if (written)
            text_append(&text, ", ");
        append_days(&text, alike);
        text_append(&text, "%s", hours[day]);
        written |= alike;
    }
    for (int day = 0; day < 7; day++)
        free(hours[day]);
    return text;
}
