#include "tray/commands.h"

#include "tray/model/words.h"
#include "tray/window/confirm.h"
#include "tray/window/window.h"

#define ONE_HOUR 3600

static void choose(struct tray *tray, const char *choice, time_t until)
{
    static const struct {
        const char *choice;
        __typeof__(yield_agent_call_pause) *call;
    } calls[] = {
        {"pause", yield_agent_call_pause},
        {"drain", yield_agent_call_drain},
        {"share", yield_agent_call_share},
        {"lend", yield_agent_call_lend},
    };

    for (size_t i = 0; i < LENGTH(calls); i++)
        if (streq(choice, calls[i].choice))
            calls[i].call(tray->agent, until, INTERACTIVE, tray_on_reply, tray);
}

static void extend(struct tray *tray, time_t now)
{
    const struct status *status = tray->status;
    const struct reservation *current = status_reservation_at(status, now);

    if (current && streq(status->state, "reserved"))
        yield_agent_call_reserve(tray->agent, current->until, current->until + ONE_HOUR,
                                 current->eject, current->mine, INTERACTIVE, tray_on_reply, tray);
    else if (status->choice.until != 0)
        choose(tray, status->choice.name, status->choice.until + ONE_HOUR);
}

void commands_run(struct tray *tray, enum command command)
{
    time_t now = time(NULL);

    switch (command) {
    case COMMAND_KEEP_HOUR:
    case COMMAND_KEEP_AGAIN:
        choose(tray, "pause", now + ONE_HOUR);
        break;
    case COMMAND_KEEP_TODAY:
        choose(tray, "pause", day_start(now, 1));
        break;
    case COMMAND_KEEP:
        choose(tray, "pause", 0);
        break;
    case COMMAND_LEND:
    case COMMAND_DRAIN:
    case COMMAND_SHARE:
        choose(tray, command_choice(command), 0);
        break;
    case COMMAND_AUTO:
        yield_agent_call_auto(tray->agent, INTERACTIVE, tray_on_reply, tray);
        break;
    case COMMAND_EXTEND:
        extend(tray, now);
        break;
    case COMMAND_EJECT:
        confirm_eject(tray, NULL);
        break;
    case COMMAND_QUIT:
        g_main_loop_quit(tray->loop);
        break;
    default:
        window_open(tray, command);
    }
}
