/* What the owner has asked for: one choice, and any number of reservations. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "common/policy/action.h"
#include "common/time/clock.h"

#define MAX_RESERVATIONS 64
/* The longest claim of someone who owns the machine only by sitting at it. */
#define SITTER_LIMIT ((time_t)7 * 24 * 3600)

struct choice {
    bool made;
    enum action action;
    time_t since;
    time_t until; /* 0: no end was given */
    uid_t by;
    bool by_sitter;
    uint32_t after; /* the id of the last reservation made before it */
};

struct reservation {
    uint32_t id;
    time_t from, until;
    bool eject, mine;
    uid_t by;
};

struct choices {
    struct choice choice;
    struct reservation reservations[MAX_RESERVATIONS]; /* by start */
    size_t count;
    uint32_t last_id;
};

/* TIME_NEVER if the clock does not end it. */
time_t choice_end(const struct choice *choice);
/* Whether the choice, while it lasts, sets the reservation aside. The later word counts, but only
 * `lend` reaches a reservation that had not begun. */
bool choice_overrides(const struct choice *choice, const struct reservation *reservation);

void choices_make(struct choices *choices, struct choice choice);
/* Replaces any reservation of the same span, and ends the choice if it begins now. Gives its id, or
 * 0 if there are too many. */
uint32_t choices_reserve(struct choices *choices, struct reservation reservation, time_t now);
/* Cancels one reservation, or with id 0 all. False if there is no such id. */
bool choices_cancel(struct choices *choices, uint32_t id);
/* Ends the choice, and the reservations that have begun. */
void choices_auto(struct choices *choices, time_t now);

/* Drops one thing that has ended, and gives its name; NULL when none is left. `returned` says that
 * the owner is just back from an absence, `sitter` who sits at the machine, or -1. */
const char *choices_expire(struct choices *choices, time_t now, bool returned, uid_t sitter);
