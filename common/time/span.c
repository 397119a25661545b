#include <inttypes.h>

#include "common/explain.h"
#include "common/time/scan.h"
#include "common/time/text.h"

/* Largest first. We write the first name of each, and no weeks. */
static const struct unit {
    usec_t length;
    const char *names;
} units[] = {
    {7 * DAY, "w wk wks week weeks"},   {DAY, "d day days"},
    {HOUR, "h hr hrs hour hours"},      {MINUTE, "min m mins minute minutes"},
    {SEC, "s sec secs second seconds"}, {MSEC, "ms msec millisecond milliseconds"},
};

static usec_t scan_unit(const char **p)
{
    for (size_t i = 0; i < LENGTH(units); i++)
        if (scan_any(p, units[i].names))
            return units[i].length;
    return 0;
}

int span_parse(const char *text, usec_t *ret, char **error)
{
    const char *p = text;
    double total = 0;

    do {
        double number = 0;
        bool counted = scan_number(&p, &number);
        usec_t unit = scan_unit(&p);

        if (counted && !unit && number > 0 && scan_end(&p))
            return refuse(error, "\"%.80s\" lacks a unit; add s, min, h or d", text);
        if (!counted || (!unit && !scan_end(&p)))
            return refuse(error,
                          "\"%.80s\" is not a span of time; write it as 90s, 45min, 1.5h or 3 days",
                          text);
        total += number * (double)unit;
        scan_any(&p, ",");
        scan_any(&p, "and");
    } while (!scan_end(&p));

    if (!(total <= (double)MAX_SPAN))
        return refuse(error, "\"%.80s\" is too long; the most is 366 days", text);
    *ret = ((usec_t)total + MSEC / 2) / MSEC * MSEC;
    return 0;
}

char *span_format(usec_t span)
{
    char *text = NULL;

    for (size_t i = 1; i < LENGTH(units); i++) {
        const struct unit *unit = &units[i];

        if (span >= unit->length)
            text_append(&text, "%" PRIu64 "%.*s", span / unit->length,
                        (int)strcspn(unit->names, " "), unit->names);
        span %= unit->length;
    }
    return text ? text : text_copy("0s");
}
