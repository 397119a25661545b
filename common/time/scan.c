#include "common/time/scan.h"

#include <ctype.h>

#include "common/util.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define EN_DASH "\xe2\x80\x93"
#define NOON (12 * 3600)

const char *const weekday_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                      "Friday", "Saturday", "Sunday"};

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* strncasecmp() tells "I" from "i" in a Turkish locale. */
static bool same_start(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (a[i] != b[i] && !(is_letter(a[i]) && (a[i] ^ b[i]) == 0x20))
            return false;
    return true;
}

const char *skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (!starts_with(text, NO_BREAK_SPACE))
            return text;
        text += strlen(NO_BREAK_SPACE);
    }
}

bool scan_end(const char *const *p)
{
    return *skip_blanks(*p) == '\0';
}

bool scan_any(const char **p, const char *choices)
{
    const char *text = skip_blanks(*p);

    while (*choices) {
        size_t length = strcspn(choices, " ");

        if (same_start(text, choices, length) && !(is_letter(*text) && is_letter(text[length]))) {
            *p = text + length;
            return true;
        }
        choices = skip_blanks(choices + length);
    }
    return false;
}

bool scan_dash(const char **p)
{
    return scan_any(p, "- .. " EN_DASH " to until till through");
}

bool scan_digits(const char **p, int least, int most, int *ret)
{
    size_t length = strspn(*p, "0123456789");

    if (length < (size_t)least || length > (size_t)most)
        return false;
    *ret = (int)strtol(*p, NULL, 10);
    *p += length;
    return true;
}

bool scan_number(const char **p, double *ret)
{
    const char *text = skip_blanks(*p);
    double digits = 0, scale = 1;

    if (!isdigit((unsigned char)text[*text == '.']))
        return false;
    for (; isdigit((unsigned char)*text); text++)
        digits = digits * 10 + (*text - '0');
    if (*text == '.' && isdigit((unsigned char)text[1]))
        for (text++; isdigit((unsigned char)*text); text++)
            if (scale < 1e9) {
                digits = digits * 10 + (*text - '0');
                scale *= 10;
            }
    *ret = digits / scale;
    *p = text;
    return true;
}

bool scan_weekday(const char **p, int *ret)
{
    const char *text = skip_blanks(*p);
    size_t length = 0;

    while (is_letter(text[length]))
        length++;
    for (int day = 0; day < 7 && length >= 2; day++) {
        const char *name = weekday_names[day];
        bool plural = length == strlen(name) + 1 && same_start(text + length - 1, "s", 1);

        if (same_start(text, name, length - plural)) {
            *p = text + length + (text[length] == '.' && text[length + 1] != '.');
            *ret = day;
            return true;
        }
    }
    return false;
}

/* ":30" */
static bool scan_sixtieths(const char **p, const char *separators, int *ret)
{
    const char *text = *p + 1;

    if (!**p || !strchr(separators, **p) || !scan_digits(&text, 2, 2, ret))
        return false;
    *p = text;
    return true;
}

bool scan_time_of_day(const char **p, struct time_of_day *ret)
{
    const char *start = skip_blanks(*p), *text = start;
    int hour = 0, minute = 0, second = 0;
    struct time_of_day read = {.minutes_given = true};

    if (scan_any(&text, "noon")) {
        hour = 12;
    } else if (scan_digits(&text, 6, 6, &hour)) {
        second = hour % 100;
        minute = hour / 100 % 100;
        hour /= 10000;
    } else if (scan_digits(&text, 4, 4, &hour)) {
        minute = hour % 100;
        hour /= 100;
    } else if (scan_digits(&text, 1, 2, &hour)) {
        read.unsure = text - start == 1 && hour > 0;
        read.minutes_given = scan_sixtieths(&text, ":.", &minute);
        scan_sixtieths(&text, ":", &second);
    } else if (scan_any(&text, "midnight")) {
        hour = 24;
    } else {
        return false;
    }
    read.seconds = hour * 3600 + minute * 60 + second;

    bool afternoon = scan_any(&text, "pm p.m.");
    if (afternoon || scan_any(&text, "am a.m.")) {
        if (hour < 1 || hour > 12)
            return false;
        read.seconds = read.seconds % NOON + (afternoon ? NOON : 0);
        read.twelve_hour = true;
        read.unsure = false;
    }
    if (minute > 59 || second > 59 || read.seconds > 2 * NOON)
        return false;
    *ret = read;
    *p = text;
    return true;
}

bool scan_date(const char **p, time_t *ret)
{
    const char *text = skip_blanks(*p);
    int year = 0, month = 0, day = 0;

    if (scan_digits(&text, 8, 8, &year)) {
        day = year % 100;
        month = year / 100 % 100;
        year /= 10000;
    } else if (!scan_digits(&text, 4, 4, &year) || !scan_any(&text, "- / .") ||
               !scan_digits(&text, 1, 2, &month) || !scan_any(&text, "- / .") ||
               !scan_digits(&text, 1, 2, &day)) {
        return false;
    }

    struct tm tm = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    time_t midnight = timegm(&tm);
    if (year < 2000 || year > 2099 || tm.tm_mon != month - 1 || tm.tm_mday != day)
        return false;
    *ret = midnight;
    *p = text;
    return true;
}
