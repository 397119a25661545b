/* What the owner can ask for, the same from the menu, the window and a notification. */
#pragma once

#include "tray/model/status.h"

enum command {
    COMMAND_NONE,
    COMMAND_KEEP_HOUR,
    COMMAND_KEEP_TODAY,
    COMMAND_KEEP,
    COMMAND_LEND,
    COMMAND_AUTO,
    COMMAND_DRAIN,
    COMMAND_SHARE,
    COMMAND_RESERVE,
    COMMAND_EJECT,
    COMMAND_EXTEND,
    COMMAND_KEEP_AGAIN,
    COMMAND_WORK_HOURS,
    COMMAND_HISTORY,
    COMMAND_SETTINGS,
    COMMAND_WINDOW,
    COMMAND_QUIT,
    COMMAND_COUNT,
};

const char *command_label(enum command command);
/* The agent's name for a choice that the command stands for and that can be ticked; else NULL. */
const char *command_choice(enum command command);
bool command_in_force(enum command command, const struct status *status);
bool command_possible(enum command command, const struct status *status);
