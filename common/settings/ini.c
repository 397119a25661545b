#include "common/settings/ini.h"

#include <ctype.h>
#include <fcntl.h>
#include <ini.h>
#include <sys/stat.h>

#include "common/explain.h"
#include "common/time/scan.h"

struct reader {
    FILE *file;
    size_t size;
    int line;
    ini_visit visit;
    void *userdata;
    char *fault; /* on `line`, where reading stopped */
};

char *ini_trim(const char *text)
{
    char *copy = text_copy(skip_blanks(text)), *end = copy;

    for (text = skip_blanks(text); *skip_blanks(text);) {
        size_t blanks = (size_t)(skip_blanks(text) - text);

        end = mempcpy(end, text, blanks);
        text += blanks;

        bool twin = starts_with(text, "“") || starts_with(text, "”");
        bool single = starts_with(text, "‘") || starts_with(text, "’");
        *end++ = twin ? '"' : single ? '\'' : *text;
        text += twin || single ? strlen("“") : 1;
    }
    *end = '\0';
    return copy;
}

char *ini_unquote(const char *text)
{
    AUTO_FREE char *bare = ini_trim(text);
    const char *end = *bare == '"' || *bare == '\'' ? strchr(bare + 1, *bare) : NULL;

    return end && !end[1] ? must(strndup(bare + 1, (size_t)(end - bare - 1))) : text_copy(bare);
}

/* As in "work = Mon 8-12 ; Tue 8-12". */
static bool loses_times_to_comment(const char *line)
{
    const char *end = line + strcspn(line, "#;"), *rest = end + 1;
    const char *equals = strchr(line, '=');
    struct time_of_day time;
    time_t date = 0;
    int day = 0;

    if (*end != ';' || !equals || equals > end || scan_end(&rest) ||
        skip_blanks(equals + 1) == end || !isblank((unsigned char)end[-1]))
        return false;
    return scan_weekday(&rest, &day) || scan_date(&rest, &date) ||
           (scan_time_of_day(&rest, &time) && scan_dash(&rest));
}

/* As fgets(), but a line that inih would silently split or cut short is a fault. */
static char *read_line(char *line, int size, void *userdata)
{
    struct reader *reader = userdata;
    int length = 0;

    if (reader->fault)
        return NULL;
    reader->line++;
    for (int c = 0; c != '\n' && !reader->fault && (c = getc(reader->file)) != EOF;) {
        if (c == '\0')
            explain(&reader->fault, "this is not plain text; save the file as UTF-8");
        else if (length == size - 1)
            explain(&reader->fault, "the line is longer than %d bytes", size - 1);
        else if (++reader->size > (size_t)MAX_FILE)
            explain(&reader->fault, "the file is larger than %d bytes", MAX_FILE);
        else if (c == '\r' && (c = getc(reader->file)) != '\n' && c != '\r' && c != EOF)
            explain(&reader->fault, "the line ends in a bare CR; save the file with LF or CRLF");
        else if (c != EOF)
            line[length++] = (char)c;
    }
    if (ferror(reader->file))
        explain(&reader->fault, "%s", strerror(errno));
    line[length] = '\0';
    if (loses_times_to_comment(line))
        explain(&reader->fault, "\" ;\" starts a comment; use a comma, or \"#\" if you meant one");
    return length > 0 && !reader->fault ? line : NULL;
}

static int on_entry(void *userdata, const char *heading, const char *name, const char *typed)
{
    struct reader *reader = userdata;
    AUTO_FREE char *section = ini_unquote(heading);
    char *gap = section + strcspn(section, " \t");
    AUTO_FREE char *label = ini_unquote(gap);
    AUTO_FREE char *key = ini_unquote(name);

    *gap = '\0';
    struct ini_entry entry = {text_lower(section), label, text_lower(key), typed, reader->line};
    return reader->visit(&entry, reader->userdata, &reader->fault) >= 0;
}

static int read_stream(FILE *file, const char *name, ini_visit visit, void *userdata, char **error)
{
    static char comment_starts[] = "#;";
    struct reader reader = {.file = file, .visit = visit, .userdata = userdata};

    ini_allow_multiline = false;
    ini_inline_comment_prefixes = comment_starts;
    ini_max_line = 2 * MAX_VALUE;
    ini_stop_on_first_error = true;

    int bad_line = ini_parse_stream(read_line, &reader, on_entry, &reader);
    AUTO_FREE char *fault = reader.fault;
    if (!fault && bad_line == 0)
        return 0;
    return refuse(error, "%s:%d: %s", name, reader.line,
                  fault ? fault : "expected \"[section]\", \"key = value\" or \"# comment\"");
}

int ini_read_file(const char *path, ini_visit visit, void *userdata, char **error)
{
    struct stat status;
    /* Opening a FIFO must not stop the caller's event loop. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (fd < 0) {
        int r = -errno;

        explain(error, "%s: %s", path, strerror(-r));
        return r;
    }
    AUTO_FCLOSE FILE *file = must(fdopen(fd, "r"));
    if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
        return refuse(error, "%s: this is a folder, not a settings file", path);
    return read_stream(file, path, visit, userdata, error);
}
