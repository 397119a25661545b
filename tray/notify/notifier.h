/* Puts notices on the desktop. It calls the notification service itself, since libnotify waits for
 * each answer and would stall the menu with it. */
#pragma once

#include "tray/tray.h"

struct notifier *notifier_new(struct tray *tray);
void notifier_show(struct notifier *notifier, const struct notice *notice);
