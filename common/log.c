#include "common/log.h"

#include <stdarg.h>

void log_line(int priority, const char *format, ...)
{
    char line[2048];
    va_list args;

    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);

    AUTO_FREE char *clean = text_clean(line);
    if (getenv("JOURNAL_STREAM"))
        (void)fprintf(stderr, "<%d>%s\n", priority, clean);
    else
        (void)fprintf(stderr, "%s\n", clean);
}
