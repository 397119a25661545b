#include "common/command/output.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "common/command/options.h"
#include "common/time/scan.h"
#include "common/time/text.h"

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && terminal &&
           !streq(terminal, "dumb");
}

char *clean_format(const char *format, va_list args)
{
    AUTO_FREE char *text = NULL;

    return text_clean(must(vasprintf(&text, format, args) < 0 ? NULL : text));
}

void say(const char *colour, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    AUTO_FREE char *line = clean_format(format, args);
    va_end(args);
    if (colour && wants_colour())
        printf("%s%s\033[0m\n", colour, line);
    else
        puts(line);
}

void say_wrapped(const char *colour, const char *margin, const char *text)
{
    struct winsize terminal = {0};
    size_t indent = strlen(margin);

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
    size_t room = terminal.ws_col > indent ? terminal.ws_col - indent : SIZE_MAX;
    do {
        size_t length = strcspn(text, " ");

        while (text[length]) {
            size_t longer = length + 1 + strcspn(text + length + 1, " ");

            if (longer > room)
                break;
            length = longer;
        }
        say(colour, "%-*s%.*s", (int)indent, margin, (int)length, text);
        text += length + strspn(text + length, " ");
        margin = "";
    } while (*text);
}

int failure(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    AUTO_FREE char *line = clean_format(format, args);
    va_end(args);
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
    return EXIT_FAILURE;
}

int usage_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    AUTO_FREE char *line = clean_format(format, args);
    va_end(args);
    (void)fprintf(stderr, "%s: %s\nSee \"%s --help\".\n", program_invocation_short_name, line,
                  program_invocation_short_name);
    return EXIT_USAGE;
}

bool agreed(const char *format, ...)
{
    char line[64] = "";
    const char *answer = line;
    va_list args;

    va_start(args, format);
    AUTO_FREE char *question = clean_format(format, args);
    va_end(args);
    printf("%s [y/N] ", question);
    (void)fflush(stdout);
    if (!fgets(line, sizeof line, stdin) || !isatty(STDIN_FILENO))
        putchar('\n');
    return scan_any(&answer, "y yes") && scan_end(&answer);
}

char *seconds_words(int64_t seconds)
{
    usec_t span = seconds > 0 ? (usec_t)seconds * SEC : 0;
    usec_t grain = span >= DAY ? HOUR : span >= 10 * MINUTE ? MINUTE : SEC;

    return span_format((span + grain / 2) / grain * grain);
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
}

struct libscols_table *table_new(const struct column columns[], size_t count)
{
    struct libscols_table *table = must(scols_new_table());

    /* It would show all but ASCII as \x escapes in the C locale, and the cells are clean. */
    scols_table_enable_noencoding(table, true);
    scols_table_set_column_separator(table, "  ");
    for (size_t i = 0; i < count; i++)
        must(scols_table_new_column(table, columns[i].title, 0, columns[i].flags));
    return table;
}

void table_add(struct libscols_table *table, char *const cells[])
{
    struct libscols_line *line = must(scols_table_new_line(table, NULL));

    for (size_t i = 0; i < scols_table_get_ncols(table); i++) {
        scols_line_refer_data(line, i, text_clean(cells[i]));
        free(cells[i]);
    }
}

void table_finish(struct libscols_table *table, bool blank_line_before)
{
    if (!scols_table_is_empty(table)) {
        if (blank_line_before)
            putchar('\n');
        scols_print_table(table);
    }
    scols_unref_table(table);
}
