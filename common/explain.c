#include "common/explain.h"

#include <ctype.h>
#include <stdarg.h>
#include <sys/param.h>

#define MAX_NAME 64

void explain(char **error, const char *format, ...)
{
    char message[1024];
    va_list args;

    if (!error)
        return;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);

    free(*error);
    *error = text_clean(message);
}

/* The letters to add, drop, change or swap to turn one text into the other. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, MAX_NAME), columns = strnlen(b, MAX_NAME);
    size_t cost[MAX_NAME + 1][MAX_NAME + 1] = {{0}};

    for (size_t i = 0; i <= MAX_NAME; i++)
        cost[i][0] = cost[0][i] = i;
    for (size_t i = 1; i <= rows; i++)
        for (size_t j = 1; j <= columns; j++) {
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);

            cost[i][j] = MIN(cost[i - 1][j - 1] + !same, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

const char *nearest_name(const char *const names[], size_t count, const char *typed)
{
    size_t nearest = count, limit = strlen(typed) / 3 + 2;

    for (size_t i = 0; i < count; i++) {
        size_t slips = distance(names[i], typed);

        if (slips < limit && slips < strlen(typed)) {
            nearest = i;
            limit = slips;
        }
    }
    if (nearest < count)
        return names[nearest];
    for (size_t i = 0; i < count && strlen(typed) > 2; i++)
        if (strncasecmp(names[i], typed, strlen(typed)) == 0)
            return names[i];
    return NULL;
}
