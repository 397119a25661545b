/* Who owns the machine: those in node.owners, else whoever sits or last sat at it.
 *
 * The user database may be on the network, so it is asked on a thread, and its answers are kept. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <systemd/sd-event.h>

struct owners;

/* An answer has come. `news`: it is the first about that user, or differs from the last. */
typedef void (*owners_answered)(bool news, void *userdata);

struct owners *owners_new(sd_event *event, owners_answered answered, void *userdata);
void owners_free(struct owners *owners);

/* Has every user checked again. If the names are the same, the old answers hold meanwhile. */
void owners_configure(struct owners *owners, char *const *names);
bool owners_are_named(const struct owners *owners);

/* With -1, nobody sits there now, and the last one stays the owner. */
void owners_seat(struct owners *owners, uid_t sitter);
uid_t owners_last_sitter(const struct owners *owners);

/* Both are false until the first answer about that user has come. */
bool owners_include(struct owners *owners, uid_t uid);
bool owners_know(const struct owners *owners, uid_t uid);
/* For a "no": the user may have joined a group since. */
void owners_check_again(struct owners *owners, uid_t uid);
bool owners_are_checking(const struct owners *owners, uid_t uid);
