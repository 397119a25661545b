/* status: from Slurm's nodes and partitions, and never from the queue. */
#include "common/command/output.h"
#include "common/time/scan.h"
#include "common/time/text.h"
#include "pool/commands/commands.h"
#include "pool/desk.h"
#include "pool/desktops/section.h"
#include "pool/margin/overview.h"

struct sheet {
    struct selection selection;
    struct desk *desks;
    size_t count;
    json_t *partitions; /* NULL where nodes were named */
    time_t now;
    int64_t today;
};

static const char *const advice[][2] = {
    {"no-agent", "install the agent, or list the node under [desktops] and start the service"},
    {"agent-stopped", "jobs do not give way to the owner; start slurm-yield-agent there"},
    {"agent-silent", "no word for 15 minutes; the machine may be off or cut off"},
    {"service-stopped", "nothing keeps its work hours; start slurm-yield-pool here"},
    {"service-silent", "nothing keeps its work hours; see \"systemctl status slurm-yield-pool\""},
    {"never-lent", "not lent for 7 days; \"syield history\" there tells its owner why"},
    {"hold-left", "the hold is over, but no agent has lifted its drain; use release"},
    {"orders-refused", "it cannot use a setting from here; it may need a newer agent"},
    {"no-idle-source", "a login there is not watched, so the machine is not lent"},
    {"job-tracking", "the agent cannot find or freeze the jobs"},
    {"settings", "its agent.conf has a fault"},
    {"state-unsaved", "the agent cannot write to its disk"},
    {"slurm-refused", "Slurm has turned down one of its calls"},
    {"library", "the agent was built for another release of Slurm"},
};

static void sheet_done(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->count; i++)
        desk_done(&sheet->desks[i]);
    free(sheet->desks);
    json_decref(sheet->partitions);
    selection_done(&sheet->selection);
}

static double hours(int64_t seconds)
{
    return (double)seconds / 3600;
}

static json_t *moment_or_null(time_t moment)
{
    return moment && moment != TIME_NEVER ? json_integer(moment) : json_null();
}

static json_t *desk_to_json(const struct desk *desk, const struct sheet *sheet)
{
    const struct report *report = &desk->report;
    json_t *settings = json_object_get(desk->orders, "set");
    json_t *days = json_array(), *trouble = json_array();
    bool known = report->state[0];

    for (int age = TALLY_DAYS - 1; age >= 0; age--)
        json_array_append_new(days, json_integer(tally_lent(&report->tally, sheet->today - age)));
    for (const char *at = report->trouble; *at; at += *at == ',') {
        json_array_append_new(trouble, json_stringn(at, strcspn(at, ",")));
        at = strchrnul(at, ',');
    }

    /* clang-format off */
    return must(json_pack("{ss ss so so? so? sf so ss? sb so ss? so so? so}",
        "node", desk->node->name, "state", desk_state(desk), "until", moment_or_null(desk->until),
        "running", desk->alive ? json_integer(report->running) : NULL,
        "paused", desk->alive ? json_integer(report->paused) : NULL,
        "lent_hours", hours(desk_lent_this_week(desk, sheet->today)), "lent_seconds_by_day", days,
        "version", known && !report->by_pool ? report->version : NULL,
        "agentless", report->by_pool, "reported", moment_or_null(report->at),
        "policy", desk->policy, "settings", settings ? json_incref(settings) : json_object(),
        "hold", desk->hold ? json_pack("{so}", "until", moment_or_null(desk->hold)) : NULL,
        "trouble", trouble));
    /* clang-format on */
}

static json_t *sheet_to_json(const struct sheet *sheet)
{
    json_t *nodes = json_array();

    for (size_t i = 0; i < sheet->count; i++)
        json_array_append_new(nodes, desk_to_json(&sheet->desks[i], sheet));
    return must(json_pack("{so sO*}", "nodes", nodes, "partitions", sheet->partitions));
}

static char *count_words(const struct desk *desk, int64_t count)
{
    return desk->alive ? text_format("%lld", (long long)count) : text_copy("?");
}

static void print_desks(const struct sheet *sheet)
{
    static const struct column columns[] = {
        {"NODE"},
        {"STATE"},
        {"UNTIL"},
        {"RUNNING", SCOLS_FL_RIGHT},
        {"PAUSED", SCOLS_FL_RIGHT},
        {"LENT", SCOLS_FL_RIGHT},
        {"AGENT"},
        {"POLICY"},
        {"TROUBLE", SCOLS_FL_WRAP},
    };
    struct libscols_table *table = table_new(columns, LENGTH(columns));

    for (const struct desk *desk = sheet->desks; desk < sheet->desks + sheet->count; desk++) {
        const struct report *report = &desk->report;
        bool also_held = desk->hold && !streq(desk_state(desk), "held");

        table_add(table,
                  (char *[]){
                      text_copy(desk->node->name),
                      text_format("%s%s", desk_state(desk), also_held ? ", held" : ""),
                      desk->until ? moment_format(desk->until, sheet->now) : text_copy("-"),
                      count_words(desk, report->running),
                      count_words(desk, report->paused),
                      text_format("%.1f h", hours(desk_lent_this_week(desk, sheet->today))),
                      text_copy(report->state[0] && !report->by_pool ? report->version : "-"),
                      text_copy(desk->policy ? desk->policy : "-"),
                      text_copy(report->trouble),
                  });
    }
    table_finish(table, false);
}

/* Each setting once, with all the nodes that have it. */
static void print_settings(const struct sheet *sheet)
{
    static const struct column columns[] = {{"SETTING", SCOLS_FL_WRAP}, {"NODES", SCOLS_FL_WRAP}};
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    json_auto_t *users = must(json_object());
    const char *key = NULL;
    json_t *value = NULL;

    for (const struct desk *desk = sheet->desks; desk < sheet->desks + sheet->count; desk++)
        json_object_foreach (json_object_get(desk->orders, "set"), key, value) {
            AUTO_FREE char *line =
                text_format("%s = %s", key, json_is_string(value) ? json_string_value(value) : "?");
            AUTO_FREE char *names = text_format("%s,%s", json_text(users, line), desk->node->name);

            json_object_set_new(users, line, json_string_nocheck(names));
        }
    json_object_foreach (users, key, value)
        table_add(table, (char *[]){text_copy(key), hosts_ranged(json_string_value(value) + 1)});
    table_finish(table, true);
}

static void print_advice(const struct sheet *sheet)
{
    bool any = false;

    for (size_t i = 0; i < LENGTH(advice); i++) {
        size_t desk = 0;

        while (desk < sheet->count && !report_has_trouble(&sheet->desks[desk].report, advice[i][0]))
            desk++;
        if (desk == sheet->count)
            continue;
        if (!any)
            putchar('\n');
        any = true;
        say(NULL, "%s: %s.", advice[i][0], advice[i][1]);
    }
}

static char *day_words(const struct tally *tally, int64_t day)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t seconds = tally_lent(tally, day);
    int64_t height = (seconds * 8 + DAY_SECONDS - 1) / DAY_SECONDS;

    if (!tally->first || day < tally->first)
        return text_copy("-  ");
    return text_format("%.1f %s", hours(seconds), bars[height < 8 ? height : 8]);
}

static void print_week(const struct sheet *sheet)
{
    struct column columns[TALLY_DAYS + 2] = {{"NODE"},
                                             [TALLY_DAYS + 1] = {"HOURS", SCOLS_FL_RIGHT}};
    int64_t first = sheet->today - TALLY_DAYS + 1, all = 0;
    char titles[TALLY_DAYS][8];

    for (int i = 0; i < TALLY_DAYS; i++) {
        (void)snprintf(titles[i], sizeof titles[i], "%.3s  ", weekday_names[weekday_of(first + i)]);
        columns[i + 1] = (struct column){titles[i], SCOLS_FL_RIGHT};
    }

    struct libscols_table *table = table_new(columns, LENGTH(columns));
    for (const struct desk *desk = sheet->desks; desk < sheet->desks + sheet->count; desk++) {
        char *cells[LENGTH(columns)] = {text_copy(desk->node->name)};
        int64_t seconds = 0;

        for (int i = 0; i < TALLY_DAYS; i++) {
            cells[i + 1] = day_words(&desk->report.tally, first + i);
            seconds += tally_lent(&desk->report.tally, first + i);
        }
        cells[TALLY_DAYS + 1] = text_format("%.1f", hours(seconds));
        table_add(table, cells);
        all += seconds;
    }
    table_finish(table, false);
    putchar('\n');
    say(NULL, "%.1f hours lent in the last 7 days, today last.", hours(all));
}

static int fill(struct sheet *sheet, const struct conf *conf, const char *named)
{
    int r = start_slurm() ? selection_load(&sheet->selection, named) : EXIT_FAILURE;

    sheet->now = time(NULL);
    sheet->today = day_number(sheet->now);
    sheet->desks = must(calloc(sheet->selection.count + 1, sizeof *sheet->desks));
    for (size_t i = 0; !r && i < sheet->selection.count; i++) {
        const node_info_t *node = sheet->selection.nodes[i];

        if (named || desk_is_marked(node) || desktops_section_of(conf, node->name))
            desk_read(&sheet->desks[sheet->count++], node, sheet->now);
    }

    int error = r || named ? 0 : overview_load(&sheet->partitions, sheet->selection.message);
    return error ? slurm_failure(error, "read the partitions") : r;
}

int command_status(const struct options *options)
{
    CLEANUP(conf_done) struct conf conf = {0};
    CLEANUP(sheet_done) struct sheet sheet = {0};
    const char *path = options->values[OPTION_CONFIG];
    AUTO_FREE char *error = NULL;

    /* The desktops that report are worth seeing whatever is wrong with the usual file. */
    if (conf_read(&conf, path, &error) < 0 && failure("%s", error) && path)
        return EXIT_FAILURE;

    int r = fill(&sheet, &conf, options->word_count ? options->words[0] : NULL);
    if (r)
        return r;
    if (options->given & BIT(JSON)) {
        json_auto_t *status = sheet_to_json(&sheet);

        print_json(status);
    } else if (sheet.count == 0) {
        say(NULL, "No node has an agent yet, and pool.conf lists none under [desktops].");
    } else if (options->given & BIT(WEEK)) {
        print_week(&sheet);
    } else {
        print_desks(&sheet);
        print_settings(&sheet);
        print_advice(&sheet);
    }
    if (!(options->given & (BIT(JSON) | BIT(WEEK))))
        overview_print(sheet.partitions);
    return EXIT_SUCCESS;
}
