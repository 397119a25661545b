/* The icon in the panel. It waits for a panel that starts late, and returns to one that restarts.
 */
#pragma once

#include "tray/tray.h"

void icon_start(struct tray *tray);
