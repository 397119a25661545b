/* Messages for the person who typed something wrong. */
#pragma once

#include <errno.h>

#include "common/util.h"

/* Replaces the heap string in *error, which may be among the arguments. error may be NULL. */
void explain(char **error, const char *format, ...) PRINTF(2, 3);
/* Explains, and gives -EINVAL. */
#define refuse(error, ...) (explain(error, __VA_ARGS__), -EINVAL)

/* The name that `typed` is most likely a slip for, or NULL if none is close. */
const char *nearest_name(const char *const names[], size_t count, const char *typed);
