#include "tray/model/command.h"

#include <glib/gi18n.h>

static const struct {
    const char *label, *choice;
} commands[COMMAND_COUNT] = {
    [COMMAND_KEEP_HOUR] = {N_("For an hour")},
    [COMMAND_KEEP_TODAY] = {N_("For the rest of the day")},
    [COMMAND_KEEP] = {N_("Until I say")},
    [COMMAND_LEND] = {N_("Lend now"), "lend"},
    [COMMAND_AUTO] = {N_("Automatic"), "auto"},
    [COMMAND_DRAIN] = {N_("Let jobs finish"), "drain"},
    [COMMAND_SHARE] = {N_("Share while I work"), "share"},
    [COMMAND_RESERVE] = {N_("Reserve…")},
    [COMMAND_EJECT] = {N_("Move jobs elsewhere…")},
    [COMMAND_EXTEND] = {N_("One more hour")},
    [COMMAND_KEEP_AGAIN] = {N_("Keep it for an hour")},
    [COMMAND_WORK_HOURS] = {N_("Set work hours")},
    [COMMAND_HISTORY] = {N_("Show history")},
    [COMMAND_SETTINGS] = {N_("Settings…")},
    [COMMAND_WINDOW] = {N_("Open window")},
    [COMMAND_QUIT] = {N_("Quit (lending goes on)")},
};

const char *command_label(enum command command)
{
    return _(commands[command].label);
}

const char *command_choice(enum command command)
{
    return commands[command].choice;
}

bool command_in_force(enum command command, const struct status *status)
{
    /* Auto also ends a reservation that has begun, so during one it is still to be chosen. */
    return g_strcmp0(commands[command].choice, status->choice.name) == 0 &&
           !streq(status->state, "reserved");
}

bool command_possible(enum command command, const struct status *status)
{
    if (command == COMMAND_EJECT)
        return status_count_jobs(status, NULL) > 0;
    return status->connected || command == COMMAND_WINDOW || command == COMMAND_SETTINGS ||
           command == COMMAND_QUIT;
}
