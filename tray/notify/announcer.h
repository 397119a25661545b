/* Feeds the notices with the agent's changes and signals, and with the clock. */
#pragma once

#include "tray/tray.h"

/* Once the proxy is made. */
void announcer_start(struct tray *tray);
