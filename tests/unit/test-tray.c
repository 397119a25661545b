/* The tray's words, sums and notices, at times that an end-to-end test cannot wait for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>

#include "tray/model/usage.h"
#include "tray/model/words.h"
#include "tray/notify/notices.h"

#define NOON ((time_t)1799064000) /* Monday 2027-01-04 */
#define H ((time_t)3600)

#define JOB(state) "{'id': <uint32 1>, 'name': <'fold'>, 'user': <'ann'>, 'state': <'" state "'>}"
#define OWN_JOB "{'id': <uint32 2>, 'state': <'running'>, 'own': <true>}"
#define IS(state, reason) "'State': <'" state "'>, 'Reason': <'" reason "'>"
#define JOBS(list) ", 'Jobs': <[" list "]>"
#define UNTIL(moment) ", 'Until': <int64 " #moment ">"
#define CHOICE(name, until) ", 'Choice': <('" name "', int64 1799064000, int64 " #until ")>"
#define IDLE IS("lending", "idle")
#define BUSY IDLE JOBS(JOB("running"))
#define PAUSED IS("paused", "input") JOBS(JOB("paused"))
#define UNREACHABLE ", 'Problems': <[('controller-unreachable', 'No answer')]>"

struct fixture {
    char *folder;
    struct prefs prefs;
    struct notices notices;
    struct status *status;
    GString *told;
};

static void record(const struct notice *notice, void *told)
{
    g_string_append_printf(told, "%s%s", ((GString *)told)->len ? "; " : "",
                           notice->summary ? notice->summary : "(withdrawn)");
    if (notice->summary && notice->topic == TOPIC_AWAY)
        g_string_append_printf(told, ": %s", notice->body);
}

static int set_up(void **state)
{
    struct fixture *f = *state = NEW(struct fixture);

    f->folder = g_dir_make_tmp(NULL, NULL);
    f->told = g_string_new(NULL);
    f->notices = (struct notices){&f->prefs, record, f->told};
    prefs_open(&f->prefs, f->folder);
    prefs_set(&f->prefs, PREF_WELCOMED, 1);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    g_autofree char *file = g_strdup(f->prefs.path);
    g_autofree char *parent = g_path_get_dirname(file);

    prefs_close(&f->prefs);

    int failed = g_unlink(file) || g_rmdir(parent) || g_rmdir(f->folder);

    status_free(f->status);
    g_string_free(f->told, TRUE);
    g_free(f->folder);
    free(f);
    return failed;
}

static GVariant *parse(const char *type, const char *text)
{
    return must(g_variant_parse(G_VARIANT_TYPE(type), text, NULL, NULL, NULL));
}

/* NULL is an agent that has gone. */
static const struct status *become(struct fixture *f, const char *properties)
{
    g_autofree char *text = g_strconcat("{", properties, "}", NULL);
    g_autoptr(GVariant) parsed = properties ? parse("a{sv}", text) : NULL;

    status_free(f->status);
    f->status = status_new(parsed);
    return f->status;
}

static time_t review(struct fixture *f, time_t after_noon, const char *properties)
{
    time_t next = notices_review(&f->notices, become(f, properties), NOON + after_noon);

    return next == TIME_NEVER ? -1 : next - NOON;
}

#define assert_told(f, expected)                                                                   \
    do {                                                                                           \
        assert_string_equal((f)->told->str, expected);                                             \
        g_string_truncate((f)->told, 0);                                                           \
    } while (0)

static void headline_and_icon_say_what_happens(void **state)
{
    static const char *const cases[][3] = {
        {IDLE, "Open to the cluster while the computer is idle", "lending"},
        {IDLE JOBS(OWN_JOB), "Open to the cluster while the computer is idle", "lending"},
        {BUSY, "1 job running while the computer is idle", "running"},
        {IS("paused", "input") UNTIL(1799064600) JOBS(JOB("paused") "," JOB("paused") "," OWN_JOB),
         "2 jobs paused while you work", "paused"},
        {IS("paused", "choice") UNTIL(1799074800) JOBS(JOB("paused")), "Yours until 15:00",
         "paused"},
        {IS("paused", "choice") UNTIL(1799107200), "Yours until midnight", "paused"},
        {IS("paused", "choice") CHOICE("pause", 0), "Yours until you say otherwise", "paused"},
        {IS("vacated", "hours") UNTIL(1799085600), "Yours during your work hours, until 18:00",
         "paused"},
        {IS("paused", "program") ", 'Detail': <'zoom'>", "Yours while zoom runs", "paused"},
        {IS("paused", "hold"), "Held by the administrator", "paused"},
        {IS("reserved", "reservation") UNTIL(1799139600), "Reserved for you until Tue 5 Jan, 09:00",
         "reserved"},
        {IS("draining", "battery") JOBS(JOB("running")), "1 job finishing while on battery",
         "draining"},
        {IS("sharing", "load"), "Sharing spare power while your programs are busy", "sharing"},
        {IS("paused", "a-later-reason"), "Yours", "paused"},
        {PAUSED UNREACHABLE, "1 job paused while you work", "trouble"},
        {NULL, "The lending service is not running", "trouble"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        const struct status *status = become(*state, cases[i][0]);
        g_autofree char *headline = words_headline(status, NOON);

        assert_string_equal(headline, cases[i][1]);
        assert_string_equal(starts_with(words_icon(status), "slurm-yield-"), cases[i][2]);
    }
}

static void a_long_name_is_cut_between_characters(void **state)
{
    g_autofree char *cut = words_shorten("äääääääääääääääääääääääääääääääääääääääää");

    assert_true(g_utf8_validate(cut, -1, NULL));
    assert_int_equal(g_utf8_strlen(cut, -1), 32);
    assert_true(g_str_has_suffix(cut, "ä…"));
}

static void five_hundred_short_jobs_are_told_of_once(void **state)
{
    struct fixture *f = *state;

    assert_int_equal(review(f, 0, IDLE), -1);
    for (time_t job = 0; job < 500; job++) {
        assert_int_equal(review(f, 6 * job + 1, BUSY), -1);
        assert_int_equal(review(f, 6 * job + 3, IDLE), 6 * job + 13);
    }
    assert_told(f, "The cluster is using this computer");
    assert_int_equal(review(f, 3007, IDLE), -1);
    assert_told(f, "The cluster has stopped using this computer");
}

static void jobs_with_longer_gaps_soon_fall_silent(void **state)
{
    struct fixture *f = *state;

    review(f, 0, IDLE);
    for (time_t start = 60; start < 3000; start += 60) {
        review(f, start, BUSY);
        review(f, start + 5, IDLE);
        review(f, start + 59, IDLE);
    }
    assert_told(f,
                "The cluster is using this computer; The cluster has stopped using this computer; "
                "The cluster is using this computer");
    review(f, 3000, PAUSED);
    assert_told(f, "The cluster has stopped using this computer");
}

static void a_timed_choice_is_warned_of_once_for_each_end(void **state)
{
    struct fixture *f = *state;
    const char *one_hour = IS("paused", "choice") CHOICE("pause", 1799067600);

    assert_int_equal(review(f, 0, one_hour), H - 300);
    assert_told(f, "");
    assert_int_equal(review(f, H - 300, one_hour), -1);
    review(f, H - 200, one_hour);
    assert_told(f, "Your choice ends soon");
    assert_int_equal(review(f, H - 100, IS("paused", "choice") CHOICE("pause", 1799071200)),
                     2 * H - 300);
    assert_told(f, "(withdrawn)");
}

static void a_reservation_that_another_follows_is_not_warned_of(void **state)
{
#define FIRST "(uint32 1, int64 1799064000, int64 1799067600, false, false)"
#define RESERVED(list) IS("reserved", "reservation") ", 'Reservations': <[" list "]>"
    struct fixture *f = *state;

    assert_int_equal(review(f, 0, RESERVED(FIRST)), H - 300);
    review(f, H - 300, RESERVED(FIRST ", (2, 1799067600, 1799071200, false, false)"));
    notices_choice_ended(&f->notices, "reserve", f->status, NOON + H);
    assert_told(f, "");
    notices_choice_ended(&f->notices, "reserve", become(f, IDLE), NOON + 2 * H);
    assert_told(f, "Your reservation has ended");
}

static void an_open_ended_pause_is_recalled_daily_across_logins(void **state)
{
    struct fixture *f = *state;
    const char *forever = IS("paused", "choice") CHOICE("pause", 0);

    assert_int_equal(review(f, 0, forever), 24 * H);
    assert_int_equal(review(f, 24 * H, forever), 48 * H);
    assert_told(f, "Do you still need the whole computer?");

    prefs_close(&f->prefs);
    prefs_open(&f->prefs, f->folder);
    f->notices = (struct notices){&f->prefs, record, f->told};
    assert_int_equal(review(f, 30 * H, forever), 48 * H);
    assert_told(f, "");
    review(f, 48 * H, IS("paused", "choice") CHOICE("pause", 1799668800)); /* capped at 7 days */
    assert_told(f, "Do you still need the whole computer?");
    assert_int_equal(review(f, 49 * H, IDLE), -1);
    assert_told(f, "(withdrawn)");
}

static void trouble_is_told_when_it_lasts_and_at_most_hourly(void **state)
{
    struct fixture *f = *state;

    assert_int_equal(review(f, 0, NULL), 10);
    assert_int_equal(review(f, 2, IDLE), -1);
    assert_int_equal(review(f, 20, IDLE UNREACHABLE), 30);
    assert_told(f, "");
    review(f, 30, IDLE UNREACHABLE);
    review(f, 40, IDLE);
    assert_told(f, "Trouble with lending this computer; (withdrawn)");
    assert_int_equal(review(f, 50, IDLE UNREACHABLE), 30 + H);
}

static void notices_can_be_turned_off(void **state)
{
    struct fixture *f = *state;

    prefs_set(&f->prefs, PREF_NOTIFY_ACTIVITY, 0);
    review(f, 0, IDLE);
    review(f, 1, BUSY);
    notices_choice_ended(&f->notices, "pause", f->status, NOON);
    assert_told(f, "Back to automatic");
    prefs_set(&f->prefs, PREF_NOTIFY, 0);
    notices_choice_ended(&f->notices, "pause", f->status, NOON);
    assert_told(f, "");
}

/* Noon to 13:00 at work, two hours open but unused, then two hours of jobs. */
static GVariant *afternoon(void)
{
    return parse(USAGE_SPANS_TYPE,
                 "[(1799064000, 1799067600, 'paused', 'input', '', []),"
                 " (1799067600, 1799074800, 'lending', 'idle', '', []),"
                 " (1799074800, 1799078400, 'lending', 'idle', '', [('ann', 3600), ('bob', 5400)]),"
                 " (1799078400, 1799082000, 'draining', 'away', '', [('ann', 3600)])]");
}

static void spans_are_split_between_periods(void **state)
{
    g_autoptr(GVariant) spans = afternoon();
    struct usage usage[2];

    usage_sum(spans, (time_t[]){NOON + 2 * H, NOON + 3 * H + H / 2, NOON + 9 * H}, usage, 2);
    assert_memory_equal(usage, ((struct usage[]){{H / 2, H, 4500}, {H + H / 2, 0, 8100}}),
                        sizeof usage);
    assert_int_equal(usage_last_presence(spans, NOON + 5 * H), NOON + H);
    assert_int_equal(usage_last_presence(spans, NOON + H / 2), 0);
}

static time_t come_back(struct fixture *f, time_t after_noon)
{
    assert_int_equal(
        notices_absence(&f->notices, become(f, BUSY ", 'IdleSince': <int64 1799067600>"), NOON + H),
        0);
    return notices_absence(&f->notices, become(f, PAUSED), NOON + after_noon);
}

static void an_absence_is_reported_once_a_day_if_jobs_ran(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GVariant) spans = afternoon();

    assert_int_equal(come_back(f, H + 600), 0);
    notices_tell_away(&f->notices, spans, NOON + H, NOON + 2 * H);
    assert_told(f, "");
    assert_int_equal(come_back(f, 5 * H), NOON + H);
    notices_tell_away(&f->notices, spans, NOON + H, NOON + 5 * H);
    assert_told(
        f, "(withdrawn); While you were away: This computer worked for 2 h on jobs from ann, bob");
    assert_int_equal(come_back(f, 11 * H), 0);
    assert_int_equal(come_back(f, 20 * H), NOON + H);
}

static void preferences_of_another_version_are_ignored(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = g_strdup(f->prefs.path);

    prefs_close(&f->prefs);
    assert_true(g_file_set_contents(path, "[tray]\nversion=2\nnotify=0\n", -1, NULL));
    prefs_open(&f->prefs, f->folder);
    assert_int_equal(f->prefs.values[PREF_NOTIFY], 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(headline_and_icon_say_what_happens),
        TEST(a_long_name_is_cut_between_characters),
        TEST(five_hundred_short_jobs_are_told_of_once),
        TEST(jobs_with_longer_gaps_soon_fall_silent),
        TEST(a_timed_choice_is_warned_of_once_for_each_end),
        TEST(a_reservation_that_another_follows_is_not_warned_of),
        TEST(an_open_ended_pause_is_recalled_daily_across_logins),
        TEST(trouble_is_told_when_it_lasts_and_at_most_hourly),
        TEST(notices_can_be_turned_off),
        TEST(spans_are_split_between_periods),
        TEST(an_absence_is_reported_once_a_day_if_jobs_ran),
        TEST(preferences_of_another_version_are_ignored),
    };

    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
