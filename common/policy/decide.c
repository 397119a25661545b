#include "common/policy/decide.h"

#include <sys/param.h>

#include "common/util.h"

/* A decision in the making. */
struct ballot {
    struct decision best;
    struct now now;
};

static void propose(struct ballot *ballot, enum action action, enum reason reason, time_t until)
{
    struct decision *best = &ballot->best;

    if (action == ACTION_LEND && reason != REASON_CHOICE)
        return;
    if (action < best->action || (action == best->action && reason < best->reason))
        return;
    if (until == TIME_NEVER)
        until = 0;
    if (action == best->action && reason == best->reason)
        until = until && best->until ? MAX(until, best->until) : 0;
    best->action = action;
    best->reason = reason;
    best->until = until;
}

/* Whether a moment is still to come. If so, the answer may change then. */
static bool before_wall(struct ballot *ballot, time_t moment)
{
    if (ballot->now.wall >= moment)
        return false;
    ballot->best.next.wall = MIN(ballot->best.next.wall, moment);
    return true;
}

static bool before_mono(struct ballot *ballot, usec_t moment)
{
    if (ballot->now.mono >= moment)
        return false;
    ballot->best.next.mono = MIN(ballot->best.next.mono, moment);
    return true;
}

static bool propose_until(struct ballot *ballot, enum action action, enum reason reason, usec_t end)
{
    if (!before_mono(ballot, end))
        return false;
    propose(ballot, action, reason,
            ballot->now.wall + (time_t)((end - ballot->now.mono + SEC - 1) / SEC));
    return true;
}

static void weigh_activity(struct ballot *ballot, struct activity activity, enum action action,
                           enum reason reason, const struct settings *settings)
{
    if (activity.ongoing) {
        propose(ballot, action, reason, 0);
        return;
    }
    if (activity.last == 0 ||
        propose_until(ballot, action, reason, activity.last + settings->input.idle_after))
        return;
    if (action >= ACTION_DRAIN)
        propose_until(ballot, ACTION_DRAIN, REASON_AWAY,
                      activity.last + settings->input.admit_after);
}

static void weigh_input(struct ballot *ballot, const struct visit *visit,
                        const struct settings *settings)
{
    enum action action = settings->input.action;
    struct activity input = visit->input;

    /* What may yet prove a nudge costs nobody their work. */
    if (visit->nudge && (!input.ongoing || before_mono(ballot, visit->nudge + NUDGE_PAUSE / 2))) {
        if (input.ongoing)
            propose(ballot, MIN(action, ACTION_PAUSE), REASON_INPUT, 0);
        else
            propose_until(ballot, MIN(action, ACTION_PAUSE), REASON_INPUT,
                          visit->nudge + NUDGE_PAUSE);
        input = (struct activity){.last = visit->before};
    }
    weigh_activity(ballot, input, action, REASON_INPUT, settings);
}

static void weigh_triggers(struct ballot *ballot, const struct facts *facts,
                           const struct settings *settings)
{
    const struct signs *signs = &facts->signs;

    weigh_input(ballot, &facts->visit, settings);
    weigh_activity(ballot, signs->screen, settings->input.action, REASON_SCREEN, settings);
    weigh_activity(ballot, facts->visit.terminal, settings->terminal.action, REASON_TERMINAL,
                   settings);
    if (signs->unwatched)
        propose(ballot, MIN(settings->input.action, ACTION_PAUSE), REASON_UNWATCHED, 0);
    if (signs->load)
        propose(ballot, settings->load.action, REASON_LOAD, 0);
    if (signs->program[0])
        propose(ballot, settings->programs.action, REASON_PROGRAM, 0);
    if (signs->battery)
        propose(ballot, settings->battery.action, REASON_BATTERY, 0);
    if (!before_wall(ballot, facts->work.from) && before_wall(ballot, facts->work.until))
        propose(ballot, settings->hours.action, REASON_HOURS, facts->work.until);
    if (before_mono(ballot, facts->earlier_until))
        propose(ballot, MIN(facts->earlier_action, ACTION_PAUSE), REASON_STARTING, 0);
}

/* True if the owner's word replaces the triggers. */
static bool weigh_choices(struct ballot *ballot, const struct choices *choices)
{
    const struct choice *choice = &choices->choice;
    bool chosen = choice->made && before_wall(ballot, choice_end(choice));
    bool reserved = false;
    bool all_mine = true;

    if (chosen)
        propose(ballot, choice->action, REASON_CHOICE, choice_end(choice));
    for (size_t i = 0; i < choices->count; i++) {
        const struct reservation *reservation = &choices->reservations[i];

        if (before_wall(ballot, reservation->from) || !before_wall(ballot, reservation->until) ||
            (chosen && choice_overrides(choice, reservation)))
            continue;
        propose(ballot, reservation->eject ? ACTION_EVICT : ACTION_PAUSE, REASON_RESERVATION,
                reservation->until);
        reserved = true;
        all_mine = all_mine && reservation->mine;
    }
    ballot->best.admit_mine = reserved && all_mine;
    return chosen || reserved;
}

struct decision decide(const struct facts *facts, const struct settings *settings, struct now now)
{
    struct ballot ballot = {.best.next = {TIME_NEVER, USEC_NEVER}, .now = now};
    enum departure departure = facts->signs.departure;

    if (!weigh_choices(&ballot, &facts->choices))
        weigh_triggers(&ballot, facts, settings);
    if (before_wall(&ballot, facts->hold_until)) {
        propose(&ballot, ACTION_DRAIN, REASON_HOLD, facts->hold_until);
        ballot.best.admit_mine = false;
    }
    if (departure != DEPARTURE_NONE) {
        propose(&ballot, ACTION_EVICT,
                departure == DEPARTURE_SLEEP ? REASON_SLEEP : REASON_SHUTDOWN, 0);
        ballot.best.admit_mine = false;
    }
    return ballot.best;
}

const char *reason_name(enum reason reason)
{
    static const char *const names[] = {
        [REASON_IDLE] = "idle",         [REASON_STARTING] = "starting",
        [REASON_AWAY] = "away",         [REASON_UNWATCHED] = "unwatched",
        [REASON_LOAD] = "load",         [REASON_PROGRAM] = "program",
        [REASON_BATTERY] = "battery",   [REASON_SCREEN] = "screen",
        [REASON_TERMINAL] = "terminal", [REASON_INPUT] = "input",
        [REASON_HOURS] = "hours",       [REASON_HOLD] = "hold",
        [REASON_CHOICE] = "choice",     [REASON_RESERVATION] = "reservation",
        [REASON_SLEEP] = "sleep",       [REASON_SHUTDOWN] = "shutdown",
    };

    return names[reason];
}

const char *state_name(const struct decision *decision)
{
    static const char *const names[] = {
        [ACTION_LEND] = "lending", [ACTION_SHARE] = "sharing", [ACTION_DRAIN] = "draining",
        [ACTION_PAUSE] = "paused", [ACTION_EVICT] = "vacated",
    };

    return decision->reason == REASON_RESERVATION ? "reserved" : names[decision->action];
}

bool state_is_lent(const char *state)
{
    return streq(state, "lending") || streq(state, "sharing");
}
