/* One of the agent's settings as a line of a grid: its name, its editor, and who set it. */
#pragma once

#include "tray/tray.h"

struct option {
    const char *value, *label;
};

struct setting_look {
    const char *key, *label;
    const char *example;          /* shown in an empty field */
    const struct option *options; /* ends with an empty one; NULL for a field to type in */
};

extern const struct option action_options[], yes_no_options[];

GtkWidget *setting_grid_new(void);
/* Each appends a line. A look lasts for good, and its text is translated here. */
void setting_grid_add(GtkWidget *grid, struct tray *tray, const struct setting_look *look);
void setting_grid_add_heading(GtkWidget *grid, const char *title);
/* A line with an editor of the caller's own. */
void setting_grid_add_widget(GtkWidget *grid, const char *label, GtkWidget *editor);
