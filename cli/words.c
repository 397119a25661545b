#include "cli/words.h"

#include "common/command/output.h"
#include "common/time/text.h"

struct meaning {
    const char *token, *words, *more;
};

/* With each one's colour. */
static const struct meaning states[] = {
    {"lending", "Lending to the cluster", GREEN},
    {"sharing", "Sharing with the cluster", GREEN},
    {"draining", "Letting jobs finish", YELLOW},
    {"paused", "Paused", BOLD},
    {"vacated", "Cleared of jobs", BOLD},
    {"reserved", "Reserved", BOLD},
    {NULL},
};

/* With each one's label. */
static const struct meaning reasons[] = {
    {"idle", "nobody is using the machine", "idle"},
    {"choice", "the owner chose so", "owner's choice"},
    {"reservation", "the owner booked this time", "reservation"},
    {"hold", "the admin holds the machine", "admin's hold"},
    {"input", "the keyboard or mouse is in use", "keyboard and mouse"},
    {"screen", "a call or a film keeps the screen on", "call or film"},
    {"terminal", "the owner is typing in a terminal", "terminal"},
    {"load", "other programs are using the processor", "processor load"},
    {"battery", "the machine is on battery", "battery"},
    {"hours", "these are work hours", "work hours"},
    {"away", "the owner left only a short while ago", "short absence"},
    {"unwatched", "there is no telling whether someone is at the desktop", "no idle source"},
    {"starting", "the agent has just started", "starting"},
    {"sleep", "the machine is going to sleep", "sleep"},
    {"shutdown", "the machine is shutting down", "shutdown"},
    {NULL},
};

static struct meaning look_up(const struct meaning *meanings, const char *token)
{
    for (; meanings->token; meanings++)
        if (streq(meanings->token, token))
            return *meanings;
    return (struct meaning){token, token, NULL};
}

const char *state_words(const char *state)
{
    return look_up(states, state).words;
}

const char *state_colour(const char *state)
{
    return look_up(states, state).more;
}

char *reason_sentence(const char *reason, const char *detail)
{
    if (streq(reason, "program"))
        return text_format("%s is running", detail);
    return text_copy(look_up(reasons, reason).words);
}

const char *reason_label(const char *reason, const char *detail)
{
    const char *label = *detail ? detail : look_up(reasons, reason).more;

    return label ? label : reason;
}

char *bytes_words(int64_t bytes)
{
    double mebibytes = (double)bytes / (1 << 20);

    return mebibytes < 1024 ? text_format("%.0fM", mebibytes)
                            : text_format("%.1fG", mebibytes / 1024);
}

char *moment_words(time_t moment)
{
    return moment_format(moment, clock_now().wall);
}
