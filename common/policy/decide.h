/* Whether the machine is lent, and why. Pure: no I/O and no clock. */
#pragma once

#include "common/policy/choice.h"
#include "common/policy/visit.h"
#include "common/settings/settings.h"

/* Among reasons for the same action, the later one here is shown. */
enum reason {
    REASON_IDLE,
    REASON_STARTING,
    REASON_AWAY,
    REASON_UNWATCHED,
    REASON_LOAD,
    REASON_PROGRAM,
    REASON_BATTERY,
    REASON_SCREEN,
    REASON_TERMINAL,
    REASON_INPUT,
    REASON_HOURS,
    REASON_HOLD,
    REASON_CHOICE,
    REASON_RESERVATION,
    REASON_SLEEP,
    REASON_SHUTDOWN,
};

struct facts {
    struct signs signs;
    struct visit visit;
    struct choices choices;
    struct span work;  /* the work hours that hold now, else the next; empty if there are none */
    time_t hold_until; /* the admin's hold: 0 for none, TIME_NEVER for no end */
    /* After a restart the sources need a moment, during which the last action stands. */
    enum action earlier_action;
    usec_t earlier_until;
};

struct decision {
    enum action action;
    enum reason reason;
    time_t until;    /* when the reason ends if nothing happens; 0 if that is not known */
    bool admit_mine; /* reserved for the owner's own jobs, which a drain would keep out */
    struct now next; /* with no new event, the answer holds until either clock gets here */
};

struct decision decide(const struct facts *facts, const struct settings *settings, struct now now);

const char *reason_name(enum reason reason);
const char *state_name(const struct decision *decision);
/* Whether time in the state of that name counts as lent. */
bool state_is_lent(const char *state);
