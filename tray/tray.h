/* The link to the agent, and what all parts of the tray share. It and they last until the exit. */
#pragma once

#include <gtk/gtk.h>

#include "tray/agent-proxy.h"
#include "tray/notify/notices.h"

#define APPLICATION_ID "org.slurmyield.Tray"

/* For what the owner asked: polkit may want a password, and that takes as long as it takes. */
#define INTERACTIVE G_DBUS_CALL_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION, G_MAXINT, NULL

struct tray {
    GMainLoop *loop;
    YieldAgent *agent;
    struct status *status; /* replaced at each change */
    struct prefs prefs;
    char *icons; /* the folder that holds hicolor/ */
    struct notifier *notifier;
    struct window *window; /* NULL until it is first opened */
    GArray *followers;
};

/* False, with the cause logged, if there is no system bus. The agent itself may come and go. */
bool tray_connect(struct tray *tray);
/* Calls update now and after each change. With a widget, calls it instead when that comes into
 * view, and after each change while it is in view. */
void tray_follow(struct tray *tray, GtkWidget *widget, void (*update)(void *data), void *data);
/* Has every follower show the status again, in place of what a click changed ahead of the agent. */
void tray_refresh(struct tray *tray);
/* The callback of any call that the owner asked for: tells them if it was refused. */
void tray_on_reply(GObject *agent, GAsyncResult *result, gpointer tray);
/* The same for a callback of the caller's own. True if the call succeeded. */
bool tray_check_reply(struct tray *tray, GAsyncResult *result);
