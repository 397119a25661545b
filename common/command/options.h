#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/time/calendar.h"
#include "common/util.h"

enum option_id {
    OPTION_FOR,
    OPTION_UNTIL,
    OPTION_FROM,
    OPTION_LAST, /* up to here the values are times, which may be several words */
    OPTION_CONFIG,
    OPTION_OUT,
    OPTION_WEEK,
    OPTION_EJECT,
    OPTION_MINE,
    OPTION_LIST,
    OPTION_CANCEL,
    OPTION_YES,
    OPTION_ALL,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
};

#define BIT(option) (1U << OPTION_##option)

struct options {
    unsigned given;             /* a bit for each */
    char *values[OPTION_COUNT]; /* NULL where none was given */
    const char *command;        /* NULL if none */
    char **words;               /* after the command */
    size_t word_count;
};

/* Those that return an int give an exit code, and have said what is wrong. */
int options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);
/* Refuses the options that are not in `allowed`. `what` is the command as it was typed. */
int options_allow(const struct options *options, unsigned allowed, const char *what);
/* The span that --from, --for and --until give, with 0 for an end that was left out. */
int options_span(const struct options *options, struct span *span);
/* Reads a job's or a reservation's number. */
int options_id(const char *word, const char *kind, uint32_t *ret);
