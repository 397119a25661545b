/* Asks the desktop's services on the session bus whether the screen is held on, or locked. */
#pragma once

#include "agent/idle/watcher.h"

struct desktop;

int desktop_new(struct desktop **ret, const struct login *login);
/* Xfce's power manager announces no change, so on X it is asked from time to time. */
void desktop_ask_again(struct desktop *desktop);
void desktop_free(struct desktop *desktop);
