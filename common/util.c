#include "common/util.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>

void *must(void *allocated)
{
    if (!allocated) {
        (void)fputs("Out of memory\n", stderr);
        abort();
    }
    return allocated;
}

char *text_copy(const char *text)
{
    return must(strdup(text));
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return must(length < 0 ? NULL : text);
}

void text_append(char **text, const char *format, ...)
{
    size_t before = *text ? strlen(*text) : 0;
    AUTO_FREE char *more = NULL;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&more, format, args);
    va_end(args);
    must(length < 0 ? NULL : more);
    *text = must(realloc(*text, before + (size_t)length + 1));
    memcpy(*text + before, more, (size_t)length + 1);
}

bool text_replace(char **slot, const char *text)
{
    if (*slot && text ? streq(*slot, text) : *slot == text)
        return false;
    char *copy = text ? text_copy(text) : NULL;
    free(*slot);
    *slot = copy;
    return true;
}

static bool is_harmless(wchar_t c)
{
    bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
    bool layout = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    /* sd-bus refuses a message that holds one of these. */
    bool noncharacter = c > 0x10ffff || (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;

    return !control && !layout && !noncharacter;
}

char *text_clean(const char *text)
{
    static const char replacement[] = "\xef\xbf\xbd";
    size_t left = strlen(text), plain = 0;

    while (text[plain] >= ' ' && text[plain] <= '~')
        plain++;
    /* A table of a thousand nodes would otherwise load the locale for every cell. */
    if (plain == left)
        return text_copy(text);

    char *clean = must(calloc(left + 1, strlen(replacement)));
    char *end = clean;
    locale_t utf8 = must(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
    locale_t previous = uselocale(utf8);

    while (left > 0) {
        wchar_t c = 0;
        size_t length = mbrtowc(&c, text, left, &(mbstate_t){0});
        bool valid = length <= left;

        if (!valid)
            length = 1;
        end = valid && is_harmless(c) ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += length;
        left -= length;
    }
    uselocale(previous);
    freelocale(utf8);
    return clean;
}

void text_cut(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);

    while (length > 0 && (from[length] & 0xc0) == 0x80)
        length--;
    *(char *)mempcpy(to, from, length) = '\0';
}

char *text_lower(char *text)
{
    for (char *c = text; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    return text;
}

char *text_join(char *const *words, size_t count)
{
    char *text = text_copy("");

    for (size_t i = 0; i < count; i++)
        text_append(&text, "%s%s", i ? " " : "", words[i]);
    return text;
}

uint32_t text_hash(const char *text)
{
    uint32_t hash = 2166136261U;

    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    return hash;
}

static bool list_matches(const char *list, const char *word, __typeof__(strncmp) *compare)
{
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");

        if (length == strlen(word) && compare(at, word, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool list_has(const char *list, const char *word)
{
    return list_matches(list, word, strncasecmp);
}

bool list_has_exactly(const char *list, const char *word)
{
    return list_matches(list, word, strncmp);
}

int text_lookup(const char *const names[], size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && streq(names[i], text))
            return (int)i;
    return -EINVAL;
}

uint64_t text_number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

void strv_free(char **strv)
{
    STRV_FOREACH (item, strv)
        free(*item);
    free(strv);
}

ssize_t file_read(char *buffer, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list args;

    va_start(args, path_format);
    (void)vsnprintf(path, sizeof path, path_format, args);
    va_end(args);

    buffer[0] = '\0';
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    ssize_t length = read(fd, buffer, size - 1);
    if (length < 0)
        return -errno;
    buffer[length] = '\0';
    return length;
}

int file_write(const char *text, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list args;

    va_start(args, path_format);
    (void)vsnprintf(path, sizeof path, path_format, args);
    va_end(args);

    AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;
}

char *installed_path(const char *relative)
{
    char self[PATH_MAX] = "";

    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return text_copy(relative);
    return text_format("%s/%s", dirname(self), relative);
}
