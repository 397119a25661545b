/* The menu of the icon, and the parts of it that the window has too. Each follows the status. */
#pragma once

#include "tray/tray.h"

GtkWidget *menu_new(struct tray *tray);
GtkWidget *menu_new_keep(struct tray *tray);
GtkWidget *menu_new_more(struct tray *tray);
/* A button that is down while that choice is in force. */
GtkWidget *menu_new_toggle(struct tray *tray, enum command command);
