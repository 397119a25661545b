/* The pages of the window, and the small pieces that they are all made of. */
#pragma once

#include "tray/model/words.h"
#include "tray/tray.h"

#define GAP 6

/* Each fills a vertical box. */
void page_jobs(struct tray *tray, GtkWidget *box);
void page_hours(struct tray *tray, GtkWidget *box);
void page_reservations(struct tray *tray, GtkWidget *box);
void page_settings(struct tray *tray, GtkWidget *box);
void page_history(struct tray *tray, GtkWidget *box);

/* Returns the child. */
GtkWidget *part_add(GtkWidget *container, GtkWidget *child);
GtkWidget *part_row(void);
/* Plain text that wraps, in that style class if it is not NULL. */
GtkWidget *part_label(const char *text, const char *style);
GtkWidget *part_scroller(GtkWidget *child);
GtkWidget *part_button(const char *mnemonic, GCallback on_clicked, void *data);
/* For a widget that is shown only at times: gtk_widget_show_all() leaves it alone. */
GtkWidget *part_optional(GtkWidget *widget);
/* Raises and focuses a window for a click that was made in the panel or on a notification. */
void part_present(GtkWidget *window);
/* Names it for a screen reader. */
void part_name(GtkWidget *widget, const char *name);
void part_style(GtkWidget *widget, const char *style, bool on);
/* Leaves an equal text alone, so that a screen reader does not repeat it. */
void part_set_text(GtkWidget *label, const char *text);
