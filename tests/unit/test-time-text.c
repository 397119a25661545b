#include "tests/unit/time-helpers.h"

struct row {
    const char *typed, *expected;
};

/* Parses the text and formats it again; NULL if it is refused. */
typedef char *(*rewriter)(const char *typed, char **error);

static void check_read(rewriter rewrite, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        AUTO_FREE char *error = NULL;
        AUTO_FREE char *written = rewrite(row->typed, &error);

        if (!written || !streq(written, row->expected))
            fail_msg("\"%s\" gave \"%s\", not \"%s\"", row->typed, written ? written : error,
                     row->expected);
    }
}

static void check_refused(rewriter rewrite, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        AUTO_FREE char *error = NULL;
        AUTO_FREE char *written = rewrite(row->typed, &error);

        if (written)
            fail_msg("\"%s\" was taken for \"%s\"", row->typed, written);
        assert_mentions(row->typed, error, row->expected);
    }
}

static char *rewrite_span(const char *typed, char **error)
{
    usec_t span = 0;

    return span_parse(typed, &span, error) < 0 ? NULL : span_format(span);
}

static void test_spans(void **state)
{
    static const struct row good[] = {
        {"90s", "1min30s"},
        {"45min", "45min"},
        {"2h", "2h"},
        {"1h30min", "1h30min"},
        {"3 days", "3d"},
        {" 10 Minutes ", "10min"},
        {"10m", "10min"},
        {"1.5h", "1h30min"},
        {".5 s", "500ms"},
        {"250ms", "250ms"},
        {"2 weeks", "14d"},
        {"1 hour and 5 minutes", "1h5min"},
        {"1d, 2 hrs", "1d2h"},
        {"0", "0s"},
        {"366d", "366d"},
        {"0.3s", "300ms"},
        {"10\xc2\xa0min", "10min"},
    };
    static const struct row bad[] = {
        {"", "not a span"},
        {"10", "lacks a unit"},
        {"1h30", "lacks a unit"},
        {"-5min", "not a span"},
        {"1,5h", "not a span"},
        {"1:30", "not a span"},
        {"5 months", "not a span"},
        {"min", "not a span"},
        {"1e3s", "not a span"},
        {"367d", "too long"},
        {"99999999999999999999999d", "too long"},
    };
    usec_t span = 0;

    check_read(rewrite_span, good, LENGTH(good));
    check_refused(rewrite_span, bad, LENGTH(bad));
    assert_int_equal(span_parse("1d1h1min1s1ms", &span, NULL), 0);
    assert_int_equal(span, 90061001000);
}

/* On Friday 26 March 2027 at 14:10 in Berlin, where the clocks go forward that Sunday. */
static char *rewrite_moment(const char *typed, char **error)
{
    time_t now = at("2027-03-26 14:10:00 +0100"), moment = 0;
    char text[64];
    struct tm tm;

    if (moment_parse(typed, now, now, &moment, error) < 0)
        return NULL;
    strftime(text, sizeof text, "%F %T %z", localtime_r(&moment, &tm));
    return text_copy(text);
}

static void test_moments(void **state)
{
    static const struct row good[] = {
        {"15:00", "2027-03-26 15:00:00 +0100"},
        {"3pm", "2027-03-26 15:00:00 +0100"},
        {"3:15 P.M.", "2027-03-26 15:15:00 +0100"},
        {"14:10", "2027-03-27 14:10:00 +0100"},
        {"9:00", "2027-03-27 09:00:00 +0100"},
        {"12am", "2027-03-27 00:00:00 +0100"},
        {"12pm", "2027-03-27 12:00:00 +0100"},
        {"24:00", "2027-03-27 00:00:00 +0100"},
        {"midnight", "2027-03-27 00:00:00 +0100"},
        {"today midnight", "2027-03-27 00:00:00 +0100"},
        {"now", "2027-03-26 14:10:00 +0100"},
        {"tomorrow", "2027-03-27 00:00:00 +0100"},
        {"Tomorrow 9:00", "2027-03-27 09:00:00 +0100"},
        {"9am tomorrow", "2027-03-27 09:00:00 +0100"},
        {"tomorrow at noon", "2027-03-27 12:00:00 +0100"},
        {"Mon 08:00", "2027-03-29 08:00:00 +0200"},
        {"friday 17", "2027-03-26 17:00:00 +0100"},
        {"Fri 08:00", "2027-04-02 08:00:00 +0200"},
        {"Sun 02:30", "2027-03-28 03:30:00 +0200"},
        {"2027-10-31 02:30", "2027-10-31 02:30:00 +0200"},
        {"2027-04-02", "2027-04-02 00:00:00 +0200"},
        {"Fri 2027-04-02 8:00", "2027-04-02 08:00:00 +0200"},
        {"2027-04-02T08:00:30", "2027-04-02 08:00:30 +0200"},
        {"2027-04-02T08:00:30.123456Z", "2027-04-02 10:00:30 +0200"},
        {"2027-04-02T08:00-05:00", "2027-04-02 15:00:00 +0200"},
        {"2027-04-02 08:00:00 +0530", "2027-04-02 04:30:00 +0200"},
        {"20270402T080030Z", "2027-04-02 10:00:30 +0200"},
    };
    static const struct row bad[] = {
        {"", "not a time"},           {"5", "am or pm"},
        {"25:00", "not a time"},      {"24:01", "not a time"},
        {"12:60", "not a time"},      {"13pm", "not a time"},
        {"2027-02-29", "not a time"}, {"02/04/2027", "not a time"},
        {"9:00-11:00", "not a time"}, {"Mon 2027-04-02", "is a Friday"},
        {"Mon Tue", "not a time"},
    };

    use_zone("Europe/Berlin");
    check_read(rewrite_moment, good, LENGTH(good));
    check_refused(rewrite_moment, bad, LENGTH(bad));
}

static void test_an_end_follows_its_start(void **state)
{
    time_t now = at("2027-10-27 10:00:00 +0200"), start = at("2027-10-31 02:40:00 +0200"), end = 0;

    use_zone("Europe/Berlin");
    assert_int_equal(moment_parse("17:00", now, start, &end, NULL), 0);
    assert_int_equal(end, at("2027-10-31 17:00:00 +0100"));
    assert_int_equal(moment_parse("02:30", now, start, &end, NULL), 0);
    assert_int_equal(end, at("2027-10-31 02:30:00 +0100"));
    assert_int_equal(moment_parse("tomorrow 17:00", now, start, &end, NULL), 0);
    assert_int_equal(end, at("2027-10-28 17:00:00 +0200"));
}

static void test_moments_are_written_short(void **state)
{
    static const struct row rows[] = {
        {"2027-03-26 23:59:00 +0100", "23:59"},
        {"2027-03-27 00:00:00 +0100", "tomorrow 00:00"},
        {"2027-04-01 08:00:00 +0200", "Thu 08:00"},
        {"2027-04-02 08:00:00 +0200", "2027-04-02 08:00"},
        {"2027-03-25 08:00:00 +0100", "2027-03-25 08:00"},
    };

    use_zone("Europe/Berlin");
    for (size_t i = 0; i < LENGTH(rows); i++) {
        AUTO_FREE char *text = moment_format(at(rows[i].typed), at("2027-03-26 14:10:00 +0100"));

        assert_string_equal(text, rows[i].expected);
    }
}

static char *rewrite_week(const char *typed, char **error)
{
    struct week week;

    return week_parse(typed, &week, error) < 0 ? NULL : week_format(&week);
}

static void test_weeks(void **state)
{
    static const struct row good[] = {
        {"", ""},
        {"Mon-Fri 08:00-18:00, Sat 10:00-14:00", "Mon-Fri 08:00-18:00, Sat 10:00-14:00"},
        {"Monday-Friday 8-18", "Mon-Fri 08:00-18:00"},
        {"MON..FRI 08:00:00..18:00:00", "Mon-Fri 08:00-18:00"},
        {"Mo – Fr: 8.00 – 18.00", "Mon-Fri 08:00-18:00"},
        {"weekdays 0800-1800", "Mon-Fri 08:00-18:00"},
        {"monday to friday from 9am to 5:30pm", "Mon-Fri 09:00-17:30"},
        {"9am-5:30pm", "Mon-Sun 09:00-17:30"},
        {"every day 9-5pm", "Mon-Sun 09:00-17:00"},
        {"Tues. 1-5pm", "Tue 13:00-17:00"},
        {"Mon, Wed and Fridays 9-12, 13-17", "Mon,Wed,Fri 09:00-12:00,13:00-17:00"},
        {"Mon 8-12; Mon 11-14 Thu 8-14", "Mon,Thu 08:00-14:00"},
        {"Fri-Mon 10-noon", "Mon,Fri-Sun 10:00-12:00"},
        {"Mon-Fri 22-6", "Mon-Fri 22:00-06:00"},
        {"Sun 10pm-2am", "Sun 22:00-02:00"},
        {"Mon 09:00-05:00", "Mon 09:00-05:00"},
        {"Mon 18:00-24:00", "Mon 18:00-24:00"},
        {"Mon 18:00-00:00", "Mon 18:00-24:00"},
        {"Mon 6pm-midnight", "Mon 18:00-24:00"},
        {"Mon 0-24", "Mon 00:00-24:00"},
        {"Mon 8-18, weekend", "Mon 08:00-18:00, Sat-Sun 00:00-24:00"},
        {"Sat 18:00-Mon 08:00", "Mon 00:00-08:00, Sat 18:00-24:00, Sun 00:00-24:00"},
    };
    static const struct row bad[] = {
        {"Mon-Fri 9-5", "afternoon"},
        {"Mon-Fri 9:00-5:30", "afternoon"},
        {"Mon 9am-5", "afternoon"},
        {"Mon 8-12, 1-5", "afternoon"},
        {"8-18 Mon-Fri", "days and then hours"},
        {"8-18, Mon-Fri", "days and then hours"},
        {"8-18, Mon, Tue", "days and then hours"},
        {"Mon-Fri 8", "cut short"},
        {"Mon-Fri 8-25", "\"25\""},
        {"Mon-Fry 8-18", "Fry"},
        {"T 8-18", "cannot read"},
        {"Mon 08:00-08:00", "00:00-24:00"},
        {"Mon 08:00:30-09:00", "whole minutes"},
    };
    struct week week;

    check_read(rewrite_week, good, LENGTH(good));
    check_refused(rewrite_week, bad, LENGTH(bad));

    assert_int_equal(week_parse("Sun 23:58-00:01", &week, NULL), 0);
    for (int minute = 0; minute < WEEK_MINUTES; minute++)
        assert_int_equal(week_has(&week, minute), minute == 0 || minute >= 10078);
}

static void test_any_week_is_read_back(void **state)
{
    uint64_t seed = 1;

    for (int round = 0; round < 500; round++) {
        struct week week = {0}, read = {0};

        for (int i = draw(&seed, 8); i > 0; i--) {
            int grain = round % 2 ? 1 : 360, from = draw(&seed, WEEK_MINUTES / grain) * grain;

            week_add(&week, from, from + draw(&seed, 2 * DAY_MINUTES / grain) * grain);
        }
        AUTO_FREE char *text = week_format(&week);
        if (week_parse(text, &read, NULL) < 0 || memcmp(&week, &read, sizeof week) != 0)
            fail_msg("\"%s\" is not the week that it was written from", text);
    }
}

static char *rewrite_holidays(const char *typed, char **error)
{
    struct holidays holidays;

    return holidays_parse(typed, &holidays, error) < 0 ? NULL : holidays_format(&holidays);
}

static void test_holidays(void **state)
{
    AUTO_FREE char *most = text_copy("2027-01-01");

    for (int i = 1; i < MAX_HOLIDAYS; i++)
        text_append(&most, ", 2027-01-01");
    AUTO_FREE char *too_many = text_format("%s, 2027-01-02", most);

    const struct row good[] = {
        {"", ""},
        {"2027-04-02, 2027-12-24..2028-01-01", "2027-04-02, 2027-12-24..2028-01-01"},
        {"2027/4/2 2028-02-29;", "2027-04-02, 2028-02-29"},
        {"2027-12-24 - 2027-12-26", "2027-12-24..2027-12-26"},
        {"2027-12-24 to 2027-12-24", "2027-12-24"},
        {most, most},
    };
    const struct row bad[] = {
        {"2027-04-02, 2027-02-29", "\"2027-02-29\""},
        {"01/02/2027", "year-month-day"},
        {"2027-12-24..", "not a date"},
        {"2028-01-01..2027-12-24", "ends before it begins"},
        {too_many, "more than 256"},
    };

    check_read(rewrite_holidays, good, LENGTH(good));
    check_refused(rewrite_holidays, bad, LENGTH(bad));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spans),
        cmocka_unit_test(test_moments),
        cmocka_unit_test(test_an_end_follows_its_start),
        cmocka_unit_test(test_moments_are_written_short),
        cmocka_unit_test(test_weeks),
        cmocka_unit_test(test_any_week_is_read_back),
        cmocka_unit_test(test_holidays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
