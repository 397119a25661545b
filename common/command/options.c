#include "common/command/options.h"

#include <getopt.h>

#include "common/command/output.h"
#include "common/explain.h"
#include "common/time/scan.h"
#include "common/time/text.h"

/* What getopt_long() returns for a word that is no option. */
#define WORD 1

static const struct option known[OPTION_COUNT + 1] = {
    [OPTION_FOR] = {"for", required_argument},
    [OPTION_UNTIL] = {"until", required_argument},
    [OPTION_FROM] = {"from", required_argument},
    [OPTION_LAST] = {"last", required_argument},
    [OPTION_CONFIG] = {"config", required_argument},
    [OPTION_OUT] = {"out", required_argument},
    [OPTION_WEEK] = {"week"},
    [OPTION_EJECT] = {"eject"},
    [OPTION_MINE] = {"mine"},
    [OPTION_LIST] = {"list"},
    [OPTION_CANCEL] = {"cancel"},
    [OPTION_YES] = {"yes"},
    [OPTION_ALL] = {"all"},
    [OPTION_JSON] = {"json"},
    [OPTION_HELP] = {"help"},
    [OPTION_VERSION] = {"version"},
};

static void add_word(struct options *options, char *word)
{
    if (options->command)
        APPEND(options->words, options->word_count) = word;
    else
        options->command = word;
}

static int refuse_option(const char *typed)
{
    const char *names[OPTION_COUNT];
    const char *name = typed + strspn(typed, "-");

    for (size_t i = 0; i < OPTION_COUNT; i++)
        names[i] = known[i].name;

    const char *nearest = nearest_name(names, OPTION_COUNT, name);
    if (nearest)
        return usage_error("unknown option %s; did you mean --%s?", typed, nearest);
    return usage_error("unknown option %s", typed);
}

int options_parse(struct options *options, int argc, char **argv)
{
    char **open_value = NULL;

    for (int c, id = 0, at = 1; (c = getopt_long(argc, argv, "-:hy", known, &id)) != -1;
         at = optind) {
        if (c == '?')
            return refuse_option(argv[at]);
        if (c == ':')
            return usage_error("%s needs a value", argv[at]);
        if (c == WORD) {
            /* "--until tomorrow 9:00" needs no quotes. */
            if (open_value && options->command)
                text_append(open_value, " %s", optarg);
            else
                add_word(options, optarg);
            continue;
        }
        id = c == 'h' ? OPTION_HELP : c == 'y' ? OPTION_YES : id;
        if (options->values[id])
            return usage_error("--%s is given twice", known[id].name);
        options->given |= 1U << id;
        open_value = id <= OPTION_LAST && options->command ? &options->values[id] : NULL;
        if (known[id].has_arg)
            options->values[id] = text_copy(optarg);
    }
    while (optind < argc)
        add_word(options, argv[optind++]);
    return EXIT_SUCCESS;
}

void options_release(struct options *options)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        free(options->values[i]);
    free(options->words);
}

int options_allow(const struct options *options, unsigned allowed, const char *what)
{
    unsigned extra = options->given & ~allowed;

    return extra ? usage_error("%s takes no --%s", what, known[__builtin_ctz(extra)].name) : 0;
}

int options_span(const struct options *options, struct span *span)
{
    const char *from = options->values[OPTION_FROM], *until = options->values[OPTION_UNTIL];
    const char *length_text = options->values[OPTION_FOR];
    usec_t start = clock_usec(CLOCK_REALTIME), length = 0;
    time_t now = (time_t)(start / SEC);
    AUTO_FREE char *error = NULL;

    *span = (struct span){0};
    if (until && length_text)
        return usage_error("give --for or --until, not both");
    if (from && moment_parse(from, now, now, &span->from, &error) < 0)
        return usage_error("--from: %s", error);
    if (span->from == now)
        span->from = 0;
    if (span->from)
        start = (usec_t)span->from * SEC;

    if (length_text && span_parse(length_text, &length, &error) < 0)
        return usage_error("--for: %s", error);
    if (length_text && length == 0)
        return usage_error("--for: \"%s\" is no time at all", length_text);
    if (length_text)
        span->until = (time_t)((start + length + SEC - 1) / SEC);
    if (until && moment_parse(until, now, (time_t)(start / SEC), &span->until, &error) < 0)
        return usage_error("--until: %s", error);

    if (span->until && span->until <= now)
        return usage_error("the end is in the past");
    if (span->until && span->until <= span->from)
        return usage_error("the end is not after the start");
    return EXIT_SUCCESS;
}

int options_id(const char *word, const char *kind, uint32_t *ret)
{
    const char *p = word;
    int id = 0;

    if (!scan_digits(&p, 1, 9, &id) || *p || id == 0)
        return usage_error("\"%s\" is not a %s's number; \"syield status\" shows them", word, kind);
    *ret = (uint32_t)id;
    return EXIT_SUCCESS;
}
