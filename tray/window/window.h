/* The one window. It and each of its pages are built when first shown. */
#pragma once

#include "tray/tray.h"

/* At the page that the command stands for. */
void window_open(struct tray *tray, enum command command);
/* NULL unless it is on the screen. */
GtkWindow *window_if_open(const struct tray *tray);
/* False unless the owner is looking at the window. A NULL summary takes the last error away. */
bool window_show_error(struct tray *tray, const char *summary, const char *cause);
