#include "common/explain.h"
#include "common/time/scan.h"
#include "common/time/text.h"

static int read_date(const char **p, int *ret, char **error)
{
    time_t midnight = 0;
    struct tm tm = {0};

    if (!scan_date(p, &midnight))
        return refuse(error,
                      "\"%.40s\" is not a date from 2000 to 2099; write year-month-day, as in "
                      "2027-04-02 or 2027-12-24..2028-01-01",
                      skip_blanks(*p));
    gmtime_r(&midnight, &tm);
    *ret = date_of(&tm);
    return 0;
}

int holidays_parse(const char *text, struct holidays *ret, char **error)
{
    struct holidays holidays = {0};

    for (const char *p = text; !scan_end(&p); scan_any(&p, ", ; and")) {
        const char *start = skip_blanks(p);
        int first = 0, last = 0;

        if (read_date(&p, &first, error) < 0)
            return -EINVAL;
        last = first;
        if (scan_dash(&p) && read_date(&p, &last, error) < 0)
            return -EINVAL;
        if (last < first)
            return refuse(error, "\"%.*s\" ends before it begins", (int)(p - start), start);
        if (holidays.count == MAX_HOLIDAYS)
            return refuse(error, "there are more than %d holidays; drop those that are past",
                          MAX_HOLIDAYS);
        holidays.ranges[holidays.count].first = first;
        holidays.ranges[holidays.count++].last = last;
    }
    *ret = holidays;
    return 0;
}

static void append_date(char **text, const char *before, int date)
{
    text_append(text, "%s%d-%02d-%02d", before, date / 10000, date / 100 % 100, date % 100);
}

char *holidays_format(const struct holidays *holidays)
{
    char *text = text_copy("");

    for (size_t i = 0; i < holidays->count; i++) {
        append_date(&text, i ? ", " : "", holidays->ranges[i].first);
        if (holidays->ranges[i].last != holidays->ranges[i].first)
            append_date(&text, "..", holidays->ranges[i].last);
    }
    return text;
}
