/* One line on standard error, with its priority where that goes to the journal. */
#pragma once

#include <syslog.h>

#include "common/util.h"

void log_line(int priority, const char *format, ...) PRINTF(2, 3);

#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_line(LOG_ERR, __VA_ARGS__)

/* Logs "WHAT: CAUSE" and returns error, a negative errno. */
static inline int log_failure(int error, const char *what)
{
    log_error("%s: %s", what, strerror(-error));
    return error;
}
