/* The agent's tokens and numbers in plain words. What is not const is to free. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* A token from a later version stands for itself. */
const char *state_words(const char *state);
const char *state_colour(const char *state);
/* "the keyboard or mouse is in use" */
char *reason_sentence(const char *reason, const char *detail);
/* "keyboard and mouse", or the program's name */
const char *reason_label(const char *reason, const char *detail);

char *bytes_words(int64_t bytes);
char *moment_words(time_t moment);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
