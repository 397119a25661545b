/* Picks a local date and a time of day. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

struct picker {
    GtkWidget *widget;
    GtkWidget *date, *calendar, *hour, *minute;
    void (*changed)(void *data);
    void *data;
    bool setting; /* picker_set() is at work, which is no change by the owner */
};

/* The name is for screen readers. */
struct picker *picker_new(const char *name, void (*changed)(void *data), void *data);
time_t picker_get(const struct picker *picker);
void picker_set(struct picker *picker, time_t moment);
