/* The types of the settings. */
#pragma once

#include <stddef.h>

#define MAX_NAMES 64
#define MAX_NAME_LENGTH 63

struct value_type {
    /* Fills a zeroed field, or returns -EINVAL with a message in *error. */
    int (*parse)(const char *text, void *field, char **error);
    /* The one way that we write the value; to free. */
    char *(*format)(const void *field);
    /* NULL if the field owns no memory. */
    void (*release)(void *field);
};

/* As type->parse(), for text that may stand in quotes. */
int value_parse(const struct value_type *type, const char *text, void *field, char **error);

extern const struct value_type value_action, /* enum action */
    value_boolean,                           /* bool */
    value_stay_awake,                        /* enum stay_awake */
    value_span,                              /* usec_t, above 0 */
    value_optional_span,                     /* usec_t; USEC_NEVER if empty */
    value_evict_after,                       /* usec_t, USEC_NEVER or EVICT_AFTER_AUTO */
    value_cores,                             /* struct amount */
    value_whole_cores,                       /* unsigned */
    value_memory,                            /* struct amount, in bytes */
    value_pause_or_evict,                    /* enum action */
    value_name,                              /* char *; NULL if empty */
    value_service,                           /* char *, ending in .service; NULL if empty */
    value_users,                             /* char **; NULL if empty */
    value_programs,                          /* char **; NULL if empty */
    value_week,                              /* struct week */
    value_holidays;                          /* struct holidays */
