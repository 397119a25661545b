/* Beyond not crashing, a parser must explain each refusal, and read back what we write. */
#pragma once

#include "common/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition))

static inline void broken(const char *condition)
{
    fprintf(stderr, "Does not hold: %s\n", condition);
    abort();
}

static inline char *input_text(const uint8_t *data, size_t size)
{
    return must(strndup(size ? (const char *)data : "", size));
}

/* A message goes on the bus and to a terminal as it is. */
static inline void require_message(const char *error)
{
    REQUIRE(error && *error);

    AUTO_FREE char *clean = text_clean(error);
    REQUIRE(streq(error, clean));
}
