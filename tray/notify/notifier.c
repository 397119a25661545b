#include "tray/notify/notifier.h"

#include "common/log.h"
#include "tray/commands.h"
#include "tray/model/words.h"

#define SERVICE "org.freedesktop.Notifications"

enum {
    URGENCY_LOW,
    URGENCY_NORMAL
};

struct slot {
    struct notifier *notifier;
    guint32 id;   /* of what is on show, or 0 */
    bool calling; /* a replacement needs the id that this call returns */
    bool waiting;
    char *summary, *body, *icon;
    enum command button;
};

struct notifier {
    struct tray *tray;
    GDBusProxy *service;
    struct slot slots[TOPIC_COUNT];
};

static void flush(struct slot *slot);

static GVariant *notify_arguments(const struct slot *slot)
{
    bool passing = slot == &slot->notifier->slots[TOPIC_ACTIVITY];
    const char *actions[] = {NULL, NULL, NULL};
    g_autofree char *body = g_markup_escape_text(slot->body, -1);
    g_autofree char *icon = g_strdup_printf("%s/hicolor/scalable/status/%s.svg",
                                            slot->notifier->tray->icons, slot->icon);
    GVariantDict hints = G_VARIANT_DICT_INIT(NULL);

    if (slot->button != COMMAND_NONE) {
        actions[0] = "button";
        actions[1] = command_label(slot->button);
    }
    g_variant_dict_insert(&hints, "desktop-entry", "s", APPLICATION_ID);
    g_variant_dict_insert(&hints, "urgency", "y", passing ? URGENCY_LOW : URGENCY_NORMAL);
    if (passing)
        g_variant_dict_insert(&hints, "transient", "b", TRUE);
    return g_variant_new("(susss^as@a{sv}i)", g_get_application_name(), slot->id, icon,
                         slot->summary, body, actions, g_variant_dict_end(&hints),
                         slot == &slot->notifier->slots[TOPIC_WELCOME] ? 0 : -1);
}

static void on_shown(GObject *service, GAsyncResult *result, gpointer data)
{
    struct slot *slot = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) reply = g_dbus_proxy_call_finish(G_DBUS_PROXY(service), result, &error);

    slot->calling = false;
    if (!reply || !g_variant_is_of_type(reply, G_VARIANT_TYPE("(u)"))) {
        log_warning("Cannot show a notification: %s", error ? error->message : "malformed answer");
        slot->waiting = true; /* for a service that starts after us */
        return;
    }
    g_variant_get(reply, "(u)", &slot->id);
    if (slot == &slot->notifier->slots[TOPIC_WELCOME])
        prefs_set(&slot->notifier->tray->prefs, PREF_WELCOMED, 1);
    flush(slot);
}

static void flush(struct slot *slot)
{
    GDBusProxy *service = slot->notifier->service;

    if (!service || slot->calling || !slot->waiting)
        return;
    slot->waiting = false;
    if (slot->summary) {
        slot->calling = true;
        g_dbus_proxy_call(service, "Notify", notify_arguments(slot), G_DBUS_CALL_FLAGS_NONE, -1,
                          NULL, on_shown, slot);
    } else if (slot->id != 0) {
        g_dbus_proxy_call(service, "CloseNotification", g_variant_new("(u)", slot->id),
                          G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL, NULL);
        slot->id = 0;
    }
}

void notifier_show(struct notifier *notifier, const struct notice *notice)
{
    struct slot *slot = &notifier->slots[notice->topic];

    text_replace(&slot->summary, notice->summary);
    text_replace(&slot->body, notice->body);
    text_replace(&slot->icon, notice->icon);
    slot->button = notice->button;
    slot->waiting = true;
    flush(slot);
}

static void on_signal(GDBusProxy *service, const char *sender, const char *name,
                      GVariant *arguments, struct notifier *notifier)
{
    bool pressed = streq(name, "ActionInvoked");
    guint32 id;

    if (!g_variant_is_of_type(arguments, G_VARIANT_TYPE(pressed ? "(us)" : "(uu)")))
        return;
    g_variant_get_child(arguments, 0, "u", &id);
    for (struct slot *slot = notifier->slots; slot < notifier->slots + TOPIC_COUNT; slot++) {
        if (slot->id != id)
            continue;
        if (pressed)
            commands_run(notifier->tray, slot->button);
        else
            slot->id = 0;
    }
}

static void on_owner_changed(struct notifier *notifier)
{
    g_autofree char *owner = g_dbus_proxy_get_name_owner(notifier->service);

    for (struct slot *slot = notifier->slots; slot < notifier->slots + TOPIC_COUNT; slot++) {
        if (owner)
            flush(slot);
        else
            slot->id = 0; /* the next service will give this id to someone else */
    }
}

static void on_proxy(GObject *source, GAsyncResult *result, gpointer data)
{
    struct notifier *notifier = data;
    g_autoptr(GError) error = NULL;

    notifier->service = g_dbus_proxy_new_for_bus_finish(result, &error);
    if (!notifier->service) {
        log_warning("There will be no notifications: %s", error->message);
        return;
    }
    g_signal_connect(notifier->service, "g-signal", G_CALLBACK(on_signal), notifier);
    g_signal_connect_swapped(notifier->service, "notify::g-name-owner",
                             G_CALLBACK(on_owner_changed), notifier);
    for (size_t i = 0; i < TOPIC_COUNT; i++)
        flush(&notifier->slots[i]);
}

struct notifier *notifier_new(struct tray *tray)
{
    struct notifier *notifier = NEW(struct notifier);

    notifier->tray = tray;
    for (size_t i = 0; i < TOPIC_COUNT; i++)
        notifier->slots[i].notifier = notifier;
    g_dbus_proxy_new_for_bus(G_BUS_TYPE_SESSION,
                             G_DBUS_PROXY_FLAGS_DO_NOT_LOAD_PROPERTIES |
                                 G_DBUS_PROXY_FLAGS_DO_NOT_AUTO_START_AT_CONSTRUCTION,
                             NULL, SERVICE, "/org/freedesktop/Notifications", SERVICE, NULL,
                             on_proxy, notifier);
    return notifier;
}
