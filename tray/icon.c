#include "tray/icon.h"

#include <libayatana-appindicator/app-indicator.h>

#include "tray/menu.h"
#include "tray/model/words.h"

typedef struct {
    AppIndicator parent;
    struct tray *tray;
} TrayIcon;
typedef AppIndicatorClass TrayIconClass;

GType tray_icon_get_type(void);
G_DEFINE_TYPE(TrayIcon, tray_icon, APP_INDICATOR_TYPE)

/* The library turns to an XEmbed icon a moment after the panel has gone, even if the panel is back
 * by then, and the owner would have two icons for good. */
static GtkStatusIcon *fall_back(AppIndicator *indicator)
{
    gboolean connected = FALSE;

    g_object_get(indicator, "connected", &connected, NULL);
    return connected ? NULL : APP_INDICATOR_CLASS(tray_icon_parent_class)->fallback(indicator);
}

static void tray_icon_class_init(TrayIconClass *class)
{
    class->fallback = fall_back;
}

static void tray_icon_init(TrayIcon *icon)
{
}

static void update(void *data)
{
    TrayIcon *icon = data;
    const struct status *status = icon->tray->status;
    g_autofree char *title = words_headline(status, time(NULL));

    /* The title is the tooltip, which some panels read as markup and others as text. */
    g_strdelimit(title, "<>&", ' ');
    app_indicator_set_icon_full(&icon->parent, words_icon(status), title);
    if (g_strcmp0(title, app_indicator_get_title(&icon->parent)) != 0)
        app_indicator_set_title(&icon->parent, title);
}

void icon_start(struct tray *tray)
{
    TrayIcon *icon =
        g_object_new(tray_icon_get_type(), "id", "slurm-yield", "category", "SystemServices",
                     "icon-name", words_icon(tray->status), "icon-theme-path", tray->icons, NULL);

    icon->tray = tray;
    app_indicator_set_status(&icon->parent, APP_INDICATOR_STATUS_ACTIVE);
    app_indicator_set_menu(&icon->parent, GTK_MENU(menu_new(tray)));
    tray_follow(tray, NULL, update, icon);
}
