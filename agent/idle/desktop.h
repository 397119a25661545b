/* Asks the desktop's services on the session bus whether the screen is held on, or locked. */
#pragma once

#include "agent/idle/watcher.h"

struct desktop;

int desktop_new(struct desktop **ret, const struct login *login);
void desktop_free(struct desktop *desktop);
