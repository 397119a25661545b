/* What every program here uses. Functions that can fail return a negative errno; running out of
 * memory aborts, since a restart reconciles and a half-made change does not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#define STRV_FOREACH(item, strv) for (char *const *item = (strv); (item) && *(item); (item)++)

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(freep)
#define AUTO_CLOSE CLEANUP(closep)
#define AUTO_FCLOSE CLEANUP(fclosep)

static inline void freep(void *pointer)
{
    free(*(void **)pointer);
}

static inline void closep(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static inline void fclosep(FILE **file)
{
    if (*file)
        (void)fclose(*file);
}

static inline bool streq(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* What follows the prefix, or NULL. */
static inline const char *starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Passes on the result of an allocation, and aborts if it failed. */
void *must(void *allocated) __attribute__((returns_nonnull));
#define NEW(type) ((type *)must(calloc(1, sizeof(type))))
/* Grows a heap array by one element, and gives that element to assign to. */
#define APPEND(array, count)                                                                       \
    (*((array) = must(reallocarray((array), (count) + 1, sizeof(__typeof__(*(array))))),           \
       &(array)[(count)++]))

char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
/* Adds to the heap string in *text, which may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF(2, 3);
/* Replaces the heap string in *slot with a copy of text; either may be NULL. True if they differ.
 */
bool text_replace(char **slot, const char *text);
/* A copy of someone else's text that is valid on the bus, fits on one line and cannot steer a
 * terminal: bad UTF-8, control characters and direction overrides become U+FFFD. */
char *text_clean(const char *text) __attribute__((returns_nonnull));
/* Copies as much as fits in `size` bytes with the NUL, and no part of a character. */
void text_cut(char *to, size_t size, const char *from);
/* Changes the letters A to Z in place, whatever the locale. Returns text. */
char *text_lower(char *text);
/* The words with a space between each two. */
char *text_join(char *const *words, size_t count) __attribute__((returns_nonnull));
/* FNV-1a. It is kept in generated files and in the nodes' records, so it cannot change. */
uint32_t text_hash(const char *text);
/* Whether a list with commas, which may be NULL, has the word in any letter case. */
bool list_has(const char *list, const char *word);
/* The same in one letter case, as Slurm compares features and partitions. */
bool list_has_exactly(const char *list, const char *word);
/* The index of text in names, or -EINVAL. */
int text_lookup(const char *const names[], size_t count, const char *text);
/* The number that follows the first `label` in text, or 0. */
uint64_t text_number_after(const char *text, const char *label);
void strv_free(char **strv);

/* Reads the start of a file into buffer and ends it with a NUL. Returns the length. */
ssize_t file_read(char *buffer, size_t size, const char *path_format, ...) PRINTF(3, 4);
/* Writes to a file that exists, in one call, as those of /proc and /sys need. */
int file_write(const char *text, const char *path_format, ...) PRINTF(2, 3);
/* The path of something installed with us, such as installed_path(BIN_TO_DATA "/locale"). */
char *installed_path(const char *relative);
