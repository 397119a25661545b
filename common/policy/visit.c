#include "common/policy/visit.h"

#include <sys/param.h>

static bool is_idle(struct activity activity, usec_t idle_after, usec_t now)
{
    return !activity.ongoing && (activity.last == 0 || now >= activity.last + idle_after);
}

static void follow(struct activity *known, struct activity reported)
{
    known->ongoing = reported.ongoing;
    known->last = MAX(known->last, reported.last);
}

bool visit_update(struct visit *visit, const struct signs *signs, usec_t idle_after, usec_t now)
{
    bool was_idle = is_idle(visit->input, idle_after, now);
    bool was_away = was_idle && is_idle(visit->terminal, idle_after, now);

    /* Where idle_after is the shorter pause anyway, there is nothing to gain from a nudge. */
    if (was_idle && signs->input.ongoing && idle_after > NUDGE_PAUSE) {
        visit->nudge = now;
        visit->before = visit->input.last;
    }
    follow(&visit->input, signs->input);
    follow(&visit->terminal, signs->terminal);
    visit->input.last = MAX(visit->input.last, signs->greeted);

    if (visit->input.last >= visit->nudge + NUDGE_LENGTH || signs->greeted > visit->before)
        visit->nudge = 0;
    return was_away &&
           !(is_idle(visit->input, idle_after, now) && is_idle(visit->terminal, idle_after, now));
}
