#include "tray/tray.h"

#include "common/bus-names.h"
#include "common/log.h"
#include "tray/model/words.h"
#include "tray/notify/notifier.h"
#include "tray/window/window.h"

struct follower {
    GtkWidget *widget;
    void (*update)(void *data);
    void *data;
};

void tray_follow(struct tray *tray, GtkWidget *widget, void (*update)(void *data), void *data)
{
    struct follower follower = {widget, update, data};

    g_array_append_val(tray->followers, follower);
    if (widget)
        g_signal_connect_swapped(widget, "map", G_CALLBACK(update), data);
    else
        update(data);
}

void tray_refresh(struct tray *tray)
{
    for (guint i = 0; i < tray->followers->len; i++) {
        struct follower follower = g_array_index(tray->followers, struct follower, i);

        if (!follower.widget || gtk_widget_get_mapped(follower.widget))
            follower.update(follower.data);
    }
}

static GVariant *cached_properties(GDBusProxy *proxy)
{
    g_auto(GStrv) names = g_dbus_proxy_get_cached_property_names(proxy);
    GVariantDict properties;

    if (!names)
        return NULL;
    g_variant_dict_init(&properties, NULL);
    STRV_FOREACH (name, names) {
        g_autoptr(GVariant) value = g_dbus_proxy_get_cached_property(proxy, *name);

        g_variant_dict_insert_value(&properties, *name, value);
    }
    return g_variant_dict_end(&properties);
}

static void on_changed(struct tray *tray)
{
    status_free(tray->status);
    tray->status = status_new(cached_properties(G_DBUS_PROXY(tray->agent)));
    tray_refresh(tray);
}

bool tray_connect(struct tray *tray)
{
    g_autoptr(GError) error = NULL;

    /* The one call that waits, before the main loop runs and there is anything to show. */
    tray->agent =
        yield_agent_proxy_new_for_bus_sync(G_BUS_TYPE_SYSTEM, G_DBUS_PROXY_FLAGS_DO_NOT_AUTO_START,
                                           AGENT_BUS_NAME, AGENT_PATH, NULL, &error);
    if (!tray->agent) {
        log_error("Cannot reach the system bus: %s", error->message);
        return false;
    }
    tray->followers = g_array_new(FALSE, FALSE, sizeof(struct follower));
    g_signal_connect_swapped(tray->agent, "g-properties-changed", G_CALLBACK(on_changed), tray);
    g_signal_connect_swapped(tray->agent, "notify::g-name-owner", G_CALLBACK(on_changed), tray);
    on_changed(tray);
    return true;
}

bool tray_check_reply(struct tray *tray, GAsyncResult *result)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) reply = g_dbus_proxy_call_finish(G_DBUS_PROXY(tray->agent), result, &error);

    if (reply) {
        window_show_error(tray, NULL, NULL);
        return true;
    }

    const char *summary = _("That did not work");

    if (g_error_matches(error, G_DBUS_ERROR, G_DBUS_ERROR_ACCESS_DENIED))
        summary = _("Only the owner of this computer may do that");
    else if (g_error_matches(error, G_DBUS_ERROR, G_DBUS_ERROR_IO_ERROR))
        summary = _("Done, but a restart will undo it");
    g_dbus_error_strip_remote_error(error);
    if (!window_show_error(tray, summary, error->message))
        notifier_show(tray->notifier, &(struct notice){TOPIC_REQUEST, summary, error->message,
                                                       "slurm-yield-trouble"});
    return false;
}

void tray_on_reply(GObject *agent, GAsyncResult *result, gpointer tray)
{
    tray_check_reply(tray, result);
}
