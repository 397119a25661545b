#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
/* After the headers that it needs. */
#include <cmocka.h>

#include "common/time/text.h"
#include "common/util.h"

static inline void use_zone(const char *zone)
{
    AUTO_FREE char *path = text_format("/usr/share/zoneinfo/%s", zone);

    /* An unknown zone would pass for UTC. */
    assert_int_equal(access(path, R_OK), 0);
    setenv("TZ", zone, true);
    tzset();
}

/* "2027-03-28 01:00:00 +0100", read by the C library and not by the code under test. */
static inline time_t at(const char *text)
{
    struct tm tm = {0};

    assert_non_null(strptime(text, "%F %T %z", &tm));
    time_t offset = tm.tm_gmtoff;
    return timegm(&tm) - offset;
}

static inline void assert_mentions(const char *input, const char *message, const char *expected)
{
    if (!message || !strstr(message, expected))
        fail_msg("for \"%s\": expected \"%s\" in \"%s\"", input, expected, message ? message : "");
}

/* The same numbers on every run and every C library. */
static inline int draw(uint64_t *seed, int bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)bound);
}
