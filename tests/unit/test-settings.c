#include <errno.h>
#include <sys/mman.h>

#include "common/settings/ini.h"
#include "common/settings/layers.h"
#include "tests/unit/time-helpers.h"

static int setup(void **state)
{
    *state = layers_new();
    return 0;
}

static int teardown(void **state)
{
    layers_free(*state);
    return 0;
}

static int read_bytes(struct layers *layers, const char *bytes, size_t size, char **error)
{
    AUTO_CLOSE int fd = memfd_create("agent.conf", 0);
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", fd);

    assert_int_equal(write(fd, bytes, size), size);
    return layers_read_file(layers, path, error);
}

static void read_text(struct layers *layers, const char *text)
{
    AUTO_FREE char *error = NULL;

    if (read_bytes(layers, text, strlen(text), &error) < 0)
        fail_msg("%s", error);
}

static int set(struct layers *layers, enum origin origin, const char *name, const char *value)
{
    return layers_set(layers, origin, must((void *)key_find(name, NULL)), value, NULL);
}

static const char *get(struct layers *layers, const char *name, enum origin *origin)
{
    return layers_get(layers, must((void *)key_find(name, NULL)), origin);
}

static void test_defaults(void **state)
{
    const struct settings *settings = layers_settings(*state);

    assert_null(settings->node.name);
    assert_null(settings->node.owners);
    assert_int_equal(settings->input.action, ACTION_PAUSE);
    assert_int_equal(settings->input.idle_after, 10 * MINUTE);
    assert_int_equal(settings->input.admit_after, 30 * MINUTE);
    assert_true(settings->load.above.percent && settings->load.above.value == 25);
    assert_false(calendar_next(&settings->hours.calendar, 0, &(struct span){0}));
    assert_int_equal(settings->pause.evict_after, USEC_NEVER);
}

static void test_every_key_reaches_its_field(void **state)
{
    const struct settings *settings = layers_settings(*state);

    read_text(*state, "[node]\nname = Desk7\nowners = alice, @physics\n"
                      "[input]\naction = share\nidle_after = 500ms\nadmit_after = 2s\n"
                      "[terminal]\naction = drain\n[load]\naction = lend\nabove = 1.5\n"
                      "[programs]\nnames = zoom \"Web Content\"\naction = evict\n"
                      "[battery]\naction = share\n"
                      "[hours]\nwork = Tue 8-9\nholidays = 2027-04-02\naction = drain\nfit = yes\n"
                      "[power]\nstay_awake = jobs\n[pause]\nevict_after = auto\n"
                      "gpu_jobs = evict\n[keep]\ncores = 2\nmemory = 1G\n");
    assert_string_equal(settings->node.name, "Desk7");
    assert_string_equal(settings->node.owners[1], "@physics");
    assert_null(settings->node.owners[2]);
    assert_int_equal(settings->input.action, ACTION_SHARE);
    assert_int_equal(settings->input.idle_after, 500 * MSEC);
    assert_int_equal(settings->input.admit_after, 2 * SEC);
    assert_int_equal(settings->terminal.action, ACTION_DRAIN);
    assert_int_equal(settings->load.action, ACTION_LEND);
    assert_true(!settings->load.above.percent && settings->load.above.value == 1.5);
    assert_string_equal(settings->programs.names[1], "Web Content");
    assert_int_equal(settings->programs.action, ACTION_EVICT);
    assert_int_equal(settings->battery.action, ACTION_SHARE);
    assert_true(week_has(&settings->hours.calendar.week, DAY_MINUTES + 8 * 60));
    assert_int_equal(settings->hours.calendar.holidays.ranges[0].last, 20270402);
    assert_int_equal(settings->hours.action, ACTION_DRAIN);
    assert_true(settings->hours.fit);
    assert_int_equal(settings->power.stay_awake, STAY_AWAKE_JOBS);
    assert_int_equal(settings->pause.evict_after, EVICT_AFTER_AUTO);
    assert_int_equal(settings->pause.gpu_jobs, ACTION_EVICT);
    assert_int_equal(settings->keep.cores, 2);
    assert_true(!settings->keep.memory.percent && settings->keep.memory.value == 1 << 30);
}

static void test_files_as_people_write_them(void **state)
{
    static const char *const files[] = {
        "[input]\nidle_after = 5min\naction = drain\n",
        "\xef\xbb\xbf[input]\r\nidle_after = 5min\r\naction = drain\r\n",
        "[INPUT]\nIdle_After=5 Minutes\nACTION:Drain",
        "  [ input ]  # the desk\n\tidle-after = 5min\n    action = drain\n",
        "[input]\nidle_after = \"5min\" # was 10\naction = 'drain' ; for now\n",
        "[input]\nidle after = “5min”\naction = drain\xc2\xa0\n",
        "[input]\nidle_after = 5m\n\n; action = lend\n[load]\n[input]\naction = drain\n",
        "input.idle_after = 300s\ninput.action = drain\n[hours]\nwork =    # none yet\n",
    };

    for (size_t i = 0; i < LENGTH(files); i++) {
        read_text(*state, "");
        read_text(*state, files[i]);
        assert_string_equal(get(*state, "input.idle_after", NULL), "5min");
        assert_string_equal(get(*state, "input.action", NULL), "drain");
    }
}

static void test_values_are_written_one_way(void **state)
{
    static const char *const rows[][3] = {
        {"load.above", "12.5 %", "12.5%"},
        {"load.above", "1 CPU", "1 core"},
        {"hours.fit", "True", "yes"},
        {"hours.work", "None", ""},
        {"programs.names", "zoom , steam;obs,", "zoom, steam, obs"},
        {"programs.names", "zoom steam", "zoom, steam"},
        {"programs.names", "\"zoom\", \"Web Content\"", "zoom, \"Web Content\""},
        {"programs.names", "\"zoom, steam\"", "zoom, steam"},
        {"programs.names", "\"Web Content\"", "\"Web Content\""},
        {"programs.names", "“Web Content”", "\"Web Content\""},
        {"pause.evict_after", "Never", "never"},
        {"pause.evict_after", "36 hours", "1d12h"},
    };

    for (size_t i = 0; i < LENGTH(rows); i++) {
        assert_int_equal(set(*state, ORIGIN_OWNER, rows[i][0], rows[i][1]), 0);
        assert_string_equal(get(*state, rows[i][0], NULL), rows[i][2]);
    }
}

static void check_fault(struct layers *layers, const char *bytes, size_t size, const char *expected)
{
    AUTO_FREE char *error = NULL;

    read_text(layers, "[battery]\naction = share\n");
    assert_int_equal(read_bytes(layers, bytes, size, &error), -EINVAL);
    assert_non_null(starts_with(error, "/proc/self/fd/"));
    assert_mentions(bytes, error, expected);
    assert_int_equal(layers_settings(layers)->battery.action, ACTION_SHARE);
    assert_int_equal(layers_settings(layers)->terminal.action, ACTION_PAUSE);
    assert_string_equal(get(layers, "battery.action", NULL), "share");
}

static void test_a_fault_is_named_and_changes_nothing(void **state)
{
    static const char *const rows[][2] = {
        {"[input]\nidle_aftr = 1s", ":4: unknown setting \"input.idle_aftr\"; did you mean "
                                    "input.idle_after?"},
        {"[inptu]\naction = lend", "did you mean input.action?"},
        {"[hour]\naction = lend", "did you mean hours.action?"},
        {"idle_after = 1s", "did you mean input.idle_after?"},
        {"[input]\nidle = 1s", "did you mean input.idle_after?"},
        {"[zzz]\nqqq = 1", "lists them all"},
        {"[input]\naction = puase", ":4: input.action: \"puase\" is not lend, share, drain, pause "
                                    "or evict; did you mean pause?"},
        {"[input]\nidle_after = 10", "lacks a unit"},
        {"[input]\nidle_after = 0", "no time at all"},
        {"[input]\nidle_after =", "needs a value"},
        {"[load]\nabove = 101%", "out of range"},
        {"[load]\nabove = 1,5", "not an amount"},
        {"[guest]\nunit = condor", "such as condor.service"},
        {"[pause]\nevict_after = soon", "never or auto"},
        {"[programs]\nnames = Web Content, zoom", "\"Web Content\" may be one name or several"},
        {"[programs]\nnames = /usr/bin/zoom", "is a path"},
        {"[programs]\nnames = caf\xe9", "UTF-8"},
        {"[node]\nname = desk[1-2]", "not a name"},
        {"[node]\nowners = @ physics", "must follow the @"},
        {"[hours]\nwork = Mon\nwork = Tue", ":5: hours.work is already set on line 4"},
        {"[hours]\nwork = Mon 8-12 ; Tue 8-12", "comma"},
        {"[input\n", ":3: expected"},
        {"\n\nidle_after 5min\n[nonsense]\na = b", ":5: expected"},
        {"[input]\raction = lend\r", "bare CR"},
    };

    for (size_t i = 0; i < LENGTH(rows); i++) {
        AUTO_FREE char *text = text_format("[terminal]\naction = lend\n%s", rows[i][0]);

        check_fault(*state, text, strlen(text), rows[i][1]);
    }
    check_fault(*state, "\xff\xfe[\0n\0", 6, ":1: this is not plain text");
}

static void test_limits(void **state)
{
    AUTO_FREE char *names = text_copy("a");
    AUTO_FREE char *long_value = text_format("[hours]\nwork = Mon%*sTue\n", MAX_VALUE, "");
    AUTO_FREE char *long_line = text_format("#%*sfit = yes\n", 2 * MAX_VALUE, "");
    AUTO_FREE char *long_file = must(calloc(MAX_FILE + 2, 1));

    for (int i = 1; i < MAX_NAMES; i++)
        text_append(&names, ", program%d", i);
    AUTO_FREE char *most = text_format("[programs]\nnames = %s", names);
    read_text(*state, most);
    assert_string_equal(get(*state, "programs.names", NULL), names);

    text_append(&most, ", more");
    memset(long_file, '\n', MAX_FILE + 1);
    check_fault(*state, most, strlen(most), "more than 64 names");
    check_fault(*state, long_value, strlen(long_value), ":2: hours.work: the value is longer");
    check_fault(*state, long_line, strlen(long_line), ":1: the line is longer");
    check_fault(*state, long_file, MAX_FILE + 1, "the file is larger");
}

static void test_later_layers_win(void **state)
{
    static const char *const by_origin[] = {"10min", "1min", "2min", "3min"};
    enum origin origin = ORIGIN_DEFAULT;

    assert_int_equal(set(*state, ORIGIN_OWNER, "input.idle_after", "3min"), 0);
    assert_int_equal(set(*state, ORIGIN_POOL, "input.idle_after", "2min"), 0);
    read_text(*state, "[input]\nidle_after = 1min");
    assert_int_equal(set(*state, ORIGIN_OWNER, "input.idle_after", "soon"), -EINVAL);
    for (int top = ORIGIN_OWNER; top >= ORIGIN_DEFAULT; top--) {
        assert_string_equal(get(*state, "input.idle_after", &origin), by_origin[top]);
        assert_int_equal(origin, top);
        if (top > ORIGIN_DEFAULT)
            assert_int_equal(set(*state, top, "input.idle_after", NULL), 0);
    }
}

static void test_only_the_file_names_users_and_the_node(void **state)
{
    for (enum origin origin = ORIGIN_POOL; origin <= ORIGIN_OWNER; origin++) {
        assert_int_equal(set(*state, origin, "node.owners", "mallory"), -EACCES);
        assert_int_equal(set(*state, origin, "node.name", "other"), -EACCES);
    }
    assert_null(layers_settings(*state)->node.owners);
}

static void test_admit_after_follows_idle_after(void **state)
{
    const struct settings *settings = layers_settings(*state);

    read_text(*state, "[input]\nidle_after = 2s");
    assert_int_equal(settings->input.admit_after, 6 * SEC);
    read_text(*state, "[input]\nidle_after = 2s\nadmit_after = 5s");
    assert_int_equal(set(*state, ORIGIN_OWNER, "input.idle_after", "1min"), 0);
    assert_int_equal(settings->input.admit_after, MINUTE);
    assert_int_equal(set(*state, ORIGIN_OWNER, "input.admit_after", ""), 0);
    assert_int_equal(settings->input.admit_after, 3 * MINUTE);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_defaults),
        TEST(test_every_key_reaches_its_field),
        TEST(test_files_as_people_write_them),
        TEST(test_values_are_written_one_way),
        TEST(test_a_fault_is_named_and_changes_nothing),
        TEST(test_limits),
        TEST(test_later_layers_win),
        TEST(test_only_the_file_names_users_and_the_node),
        TEST(test_admit_after_follows_idle_after),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
