#include "tray/icon.h"

#include <libayatana-appindicator/app-indicator.h>

#include "tray/menu.h"
#include "tray/model/words.h"

struct icon {
    struct tray *tray;
    AppIndicator *indicator;
};

static void update(void *data)
{
    struct icon *icon = data;
    const struct status *status = icon->tray->status;
    g_autofree char *title = words_headline(status, time(NULL));

    /* The title is the tooltip, which some panels read as markup and others as text. */
    g_strdelimit(title, "<>&", ' ');
    app_indicator_set_icon_full(icon->indicator, words_icon(status), title);
    if (g_strcmp0(title, app_indicator_get_title(icon->indicator)) != 0)
        app_indicator_set_title(icon->indicator, title);
}

void icon_start(struct tray *tray)
{
    struct icon *icon = NEW(struct icon);

    icon->tray = tray;
    icon->indicator =
        app_indicator_new_with_path("slurm-yield", words_icon(tray->status),
                                    APP_INDICATOR_CATEGORY_SYSTEM_SERVICES, tray->icons);
    app_indicator_set_status(icon->indicator, APP_INDICATOR_STATUS_ACTIVE);
    app_indicator_set_menu(icon->indicator, GTK_MENU(menu_new(tray)));
    tray_follow(tray, NULL, update, icon);
}
