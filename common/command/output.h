/* What a command prints. Text from others is cleaned here, whoever sent it. */
#pragma once

#include <jansson.h>
#include <libsmartcols.h>
#include <stdarg.h>

#include "common/util.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"

char *clean_format(const char *format, va_list args) PRINTF(1, 0);
/* A line on standard output. colour may be NULL, and is used only where it is wanted. */
void say(const char *colour, const char *format, ...) PRINTF(2, 3);
/* The same, with the text broken between words to fit the terminal, to the right of `margin`. */
void say_wrapped(const char *colour, const char *margin, const char *text);
/* Both write a line on standard error, and return the exit code. */
int failure(const char *format, ...) PRINTF(1, 2);
int usage_error(const char *format, ...) PRINTF(1, 2);
/* Asks, and takes anything but a yes for a no. */
bool agreed(const char *format, ...) PRINTF(1, 2);
/* In its two largest units, as "3h5min"; to free. */
char *seconds_words(int64_t seconds);
void print_json(const json_t *value);

struct column {
    const char *title;
    int flags; /* SCOLS_FL_TRUNC on the one that gives way in a narrow terminal */
};

struct libscols_table *table_new(const struct column columns[], size_t count);
/* Takes over the cells, one for each column. */
void table_add(struct libscols_table *table, char *const cells[]);
/* Prints it, if it has rows, and frees it. */
void table_finish(struct libscols_table *table, bool blank_line_before);
