#include "tests/unit/time-helpers.h"

static struct calendar calendar_of(const char *work, const char *holidays)
{
    struct calendar calendar;

    assert_int_equal(week_parse(work, &calendar.week, NULL), 0);
    assert_int_equal(holidays_parse(holidays, &calendar.holidays, NULL), 0);
    return calendar;
}

static void test_hours_follow_the_wall_clock(void **state)
{
    static const struct {
        const char *zone, *work, *holidays, *at, *from, *until;
    } rows[] = {
        /* The start is in, and the end is out. */
        {"UTC", "Mon-Fri 8-18", "", "2027-01-04 08:00:00 Z", "2027-01-04 08:00:00 Z",
         "2027-01-04 18:00:00 Z"},
        {"UTC", "Mon-Fri 8-18", "", "2027-01-08 18:00:00 Z", "2027-01-11 08:00:00 Z",
         "2027-01-11 18:00:00 Z"},
        /* Over midnight, the week's end and the year's. */
        {"Asia/Kathmandu", "Sun 22-06", "", "2027-01-04 05:59:59 +0545",
         "2027-01-03 22:00:00 +0545", "2027-01-04 06:00:00 +0545"},
        {"UTC", "Mon-Fri 8-18", "2027-12-24..2028-01-03", "2027-12-23 19:00:00 Z",
         "2028-01-04 08:00:00 Z", "2028-01-04 18:00:00 Z"},
        {"UTC", "22-06", "2027-04-02", "2027-04-01 23:00:00 Z", "2027-04-01 22:00:00 Z",
         "2027-04-02 00:00:00 Z"},
        /* A night that is an hour short, and one that is an hour long. */
        {"Europe/Berlin", "Sat 22-06", "", "2027-03-27 12:00:00 +0100", "2027-03-27 22:00:00 +0100",
         "2027-03-28 06:00:00 +0200"},
        {"America/New_York", "Sat 22-06", "", "2027-11-07 05:30:00 -0500",
         "2027-11-06 22:00:00 -0400", "2027-11-07 06:00:00 -0500"},
        /* Hours that the clocks skip in part, skip whole, and show twice. */
        {"Europe/Berlin", "Sun 02:30-04:00", "", "2027-03-27 12:00:00 +0100",
         "2027-03-28 03:00:00 +0200", "2027-03-28 04:00:00 +0200"},
        {"Europe/Berlin", "Sun 02:10-02:50", "", "2027-03-27 12:00:00 +0100",
         "2027-04-04 02:10:00 +0200", "2027-04-04 02:50:00 +0200"},
        {"Europe/Berlin", "Sun 02:10-02:50", "", "2027-10-31 02:55:00 +0200",
         "2027-10-31 02:10:00 +0100", "2027-10-31 02:50:00 +0100"},
        /* Daylight saving of half an hour, and a day with no 00:00. */
        {"Australia/Lord_Howe", "Sun 01:00-03:00", "", "2027-10-02 12:00:00 +1030",
         "2027-10-03 01:00:00 +1030", "2027-10-03 03:00:00 +1100"},
        {"America/Havana", "Sun", "", "2021-03-13 12:00:00 -0500", "2021-03-14 01:00:00 -0400",
         "2021-03-15 00:00:00 -0400"},
        /* Hours with no break but a far holiday. */
        {"UTC", "daily", "2029-05-01", "2027-01-20 10:00:00 Z", "2027-01-13 10:00:00 Z",
         "2029-05-01 00:00:00 Z"},
    };

    for (size_t i = 0; i < LENGTH(rows); i++) {
        struct calendar calendar = calendar_of(rows[i].work, rows[i].holidays);
        struct span span = {0};

        use_zone(rows[i].zone);
        assert_true(calendar_next(&calendar, at(rows[i].at), &span));
        if (span.from != at(rows[i].from) || span.until != at(rows[i].until))
            fail_msg("%s in %s at %s: off by %lld s and %lld s", rows[i].work, rows[i].zone,
                     rows[i].at, (long long)(span.from - at(rows[i].from)),
                     (long long)(span.until - at(rows[i].until)));
    }
}

static void test_never_and_always(void **state)
{
    struct calendar never = calendar_of("", ""), always = calendar_of("daily", "2027-01-18");
    struct span span = {0};

    use_zone("UTC");
    assert_false(calendar_next(&never, at("2027-01-20 10:00:00 Z"), &span));
    assert_true(calendar_next(&always, at("2027-01-20 10:00:00 Z"), &span));
    assert_int_equal(span.from, at("2027-01-19 00:00:00 Z"));
    assert_int_equal(span.until, TIME_NEVER);
}

static void test_days_start_at_local_midnight(void **state)
{
    use_zone("America/Havana");
    assert_int_equal(day_start(at("2021-03-13 23:59:59 -0500"), 0),
                     at("2021-03-13 00:00:00 -0500"));
    assert_int_equal(day_start(at("2021-03-13 12:00:00 -0500"), 1),
                     at("2021-03-14 01:00:00 -0400"));
    assert_int_equal(day_start(at("2021-11-08 12:00:00 -0500"), -1),
                     at("2021-11-07 00:00:00 -0400"));
}

/* Every zone's offset, and every edge drawn below, is a multiple of this. */
#define GRAIN 15
#define YEAR_SLOTS (366 * DAY_MINUTES / GRAIN)
/* Room before and after the year, for the spans that reach out of it. */
#define MARGIN (70 * DAY_MINUTES / GRAIN)

static struct calendar random_calendar(uint64_t *seed, int year)
{
    struct calendar calendar = {0};

    /* Five ranges of a day at most leave part of the week free. */
    for (int i = draw(seed, 5); i >= 0; i--) {
        /* Clocks change early on a Sunday, so put many edges there. */
        int from = draw(seed, 2) ? draw(seed, WEEK_MINUTES / GRAIN) * GRAIN
                                 : 6 * DAY_MINUTES + (draw(seed, 20) - 4) * GRAIN;

        week_add(&calendar.week, from, from + (1 + draw(seed, draw(seed, 2) ? 96 : 6)) * GRAIN);
    }
    for (int i = draw(seed, 5); i > 0; i--) {
        int first = year * 10000 + (1 + draw(seed, 12)) * 100 + 1 + draw(seed, 18);

        calendar.holidays.ranges[calendar.holidays.count].first = first;
        calendar.holidays.ranges[calendar.holidays.count++].last = first + draw(seed, 10);
    }
    return calendar;
}

static bool is_work_by_the_clock(const struct calendar *calendar, time_t moment)
{
    struct tm tm;
    char date[16];

    strftime(date, sizeof date, "%Y%m%d", localtime_r(&moment, &tm));
    for (size_t i = 0; i < calendar->holidays.count; i++)
        if (strtol(date, NULL, 10) >= calendar->holidays.ranges[i].first &&
            strtol(date, NULL, 10) <= calendar->holidays.ranges[i].last)
            return false;
    return week_has(&calendar->week, ((tm.tm_wday ? tm.tm_wday : 7) - 1) * DAY_MINUTES +
                                         tm.tm_hour * 60 + tm.tm_min);
}

static void check_year(uint64_t *seed, const char *zone)
{
    static bool work[YEAR_SLOTS + 2 * MARGIN];
    const time_t slot = GRAIN * 60;
    int year = 2024 + draw(seed, 8);
    struct calendar calendar = random_calendar(seed, year);
    time_t origin = timegm(&(struct tm){.tm_year = year - 1900, .tm_mday = 1}) - MARGIN * slot;

    use_zone(zone);
    for (size_t i = 0; i < LENGTH(work); i++)
        work[i] = is_work_by_the_clock(&calendar, origin + (time_t)i * slot);

    for (int i = MARGIN; i < MARGIN + YEAR_SLOTS; i += 1 + draw(seed, 100)) {
        time_t moment = origin + i * slot + draw(seed, 2) * draw(seed, slot);
        struct span span = {0};
        int from = i;

        while (work[i] && work[from - 1])
            from--;
        while (!work[from])
            from++;
        int until = from;
        while (work[until])
            until++;

        assert_true(calendar_next(&calendar, moment, &span));
        if (span.from != origin + from * slot || span.until != origin + until * slot)
            fail_msg("%s in %s at %lld", week_format(&calendar.week), zone, (long long)moment);
    }
}

static void test_a_random_year_agrees_with_reading_the_clock(void **state)
{
    static const char *const zones[] = {
        "UTC",
        "Europe/Berlin",
        "Europe/Dublin",
        "America/New_York",
        "America/Havana",
        "America/Santiago",
        "America/St_Johns",
        "America/Nuuk",
        "Africa/Cairo",
        "Africa/Casablanca",
        "Asia/Kathmandu",
        "Australia/Lord_Howe",
        "Pacific/Chatham",
        "Pacific/Kiritimati",
        "Antarctica/Troll",
    };
    uint64_t seed = 2027;

    for (int round = 0; round < 60; round++)
        check_year(&seed, zones[draw(&seed, LENGTH(zones))]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hours_follow_the_wall_clock),
        cmocka_unit_test(test_never_and_always),
        cmocka_unit_test(test_days_start_at_local_midnight),
        cmocka_unit_test(test_a_random_year_agrees_with_reading_the_clock),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
