#include "pool/values.h"

#include <ctype.h>

#include "common/explain.h"

bool is_slurm_name(const char *text)
{
    size_t length = strspn(text, CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789_-.");

    return isalnum((unsigned char)text[0]) && !text[length] && length <= MAX_NAME_LENGTH;
}

static int parse_count(const char *text, void *field, char **error)
{
    char *rest = NULL;
    unsigned long count = strtoul(text, &rest, 10);

    if (!isdigit((unsigned char)text[0]) || *rest || count > MAX_COUNT)
        return refuse(error, "\"%.80s\" is not a whole number from 0 to %d", text, MAX_COUNT);
    *(unsigned *)field = (unsigned)count;
    return 0;
}

const struct value_type value_count = {parse_count};
