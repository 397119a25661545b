/* Who owns the machine: those in node.owners, else whoever sits or last sat at it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct owners {
    char *const *names;
    uid_t last_sitter;
    /* The user database may be on the network, so it is asked about each user only once. */
    struct verdict {
        uid_t uid;
        bool owner;
    } * verdicts;
    size_t count;
};

/* `names` stays valid until the next call. Forgets what the user database has said. */
void owners_configure(struct owners *owners, char *const *names);
void owners_done(struct owners *owners);
/* With -1, nobody sits there now, and the last one stays the owner. */
void owners_seat(struct owners *owners, uid_t sitter);
bool owners_include(struct owners *owners, uid_t uid);
/* The same, but a "no" is checked again: the user may have joined a group since. */
bool owners_include_now(struct owners *owners, uid_t uid);
bool owners_are_named(const struct owners *owners);
