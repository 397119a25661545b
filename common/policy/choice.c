#include "common/policy/choice.h"

#include <string.h>
#include <sys/param.h>

time_t choice_end(const struct choice *choice)
{
    time_t end = choice->until ? choice->until : TIME_NEVER;

    return choice->by_sitter ? MIN(end, choice->since + SITTER_LIMIT) : end;
}

bool choice_overrides(const struct choice *choice, const struct reservation *reservation)
{
    return choice->made && reservation->id <= choice->after &&
           (choice->action == ACTION_LEND || choice->since >= reservation->from);
}

void choices_make(struct choices *choices, struct choice choice)
{
    choice.made = true;
    choice.after = choices->last_id;
    choices->choice = choice;
}

static void drop(struct choices *choices, size_t index)
{
    struct reservation *at = &choices->reservations[index];

    memmove(at, at + 1, (--choices->count - index) * sizeof *at);
}

uint32_t choices_reserve(struct choices *choices, struct reservation reservation, time_t now)
{
    size_t index = 0;

    for (size_t i = 0; i < choices->count; i++) {
        const struct reservation *old = &choices->reservations[i];

        if (old->from == reservation.from && old->until == reservation.until) {
            drop(choices, i);
            break;
        }
    }
    if (choices->count == MAX_RESERVATIONS)
        return 0;
    while (index < choices->count && choices->reservations[index].from <= reservation.from)
        index++;

    struct reservation *at = &choices->reservations[index];
    memmove(at + 1, at, (choices->count++ - index) * sizeof *at);
    *at = reservation;
    at->id = ++choices->last_id;
    if (reservation.from <= now)
        choices->choice = (struct choice){0};
    return at->id;
}

bool choices_cancel(struct choices *choices, uint32_t id)
{
    for (size_t i = 0; i < choices->count; i++)
        if (choices->reservations[i].id == id) {
            drop(choices, i);
            return true;
        }
    if (id == 0)
        choices->count = 0;
    return id == 0;
}

void choices_auto(struct choices *choices, time_t now)
{
    choices->choice = (struct choice){0};
    while (choices->count > 0 && choices->reservations[0].from <= now)
        drop(choices, 0);
}

static bool has_ended(const struct choice *choice, time_t now, bool returned, uid_t sitter)
{
    bool forgotten = choice->action == ACTION_LEND && choice->until == 0 && returned;
    bool not_theirs = choice->by_sitter && choice->action <= ACTION_SHARE && sitter != (uid_t)-1 &&
                      sitter != choice->by;

    return now >= choice_end(choice) || forgotten || not_theirs;
}

const char *choices_expire(struct choices *choices, time_t now, bool returned, uid_t sitter)
{
    if (choices->choice.made && has_ended(&choices->choice, now, returned, sitter)) {
        const char *name = action_name(choices->choice.action);

        choices->choice = (struct choice){0};
        return name;
    }
    for (size_t i = 0; i < choices->count; i++)
        if (now >= choices->reservations[i].until) {
            drop(choices, i);
            return "reserve";
        }
    return NULL;
}
