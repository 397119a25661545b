#include <glib-unix.h>
#include <locale.h>

#include "common/log.h"
#include "config.h"
#include "tray/icon.h"
#include "tray/model/words.h"
#include "tray/notify/announcer.h"
#include "tray/notify/notifier.h"
#include "tray/window/window.h"

static gboolean on_signal(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static void on_activate(struct tray *tray)
{
    window_open(tray, COMMAND_WINDOW);
}

static bool start(struct tray *tray)
{
    AUTO_FREE char *icons = installed_path(BIN_TO_DATA "/icons");

    if (!tray_connect(tray))
        return false;
    tray->icons = g_canonicalize_filename(icons, NULL);
    gtk_icon_theme_append_search_path(gtk_icon_theme_get_default(), tray->icons);
    prefs_open(&tray->prefs, g_get_user_config_dir());
    tray->notifier = notifier_new(tray);
    icon_start(tray);
    announcer_start(tray);
    return true;
}

/* A second start leaves the work to the first, and passes on the wish for the window. */
static int run(struct tray *tray, bool window)
{
    g_autoptr(GApplication) application = G_APPLICATION(gtk_application_new(APPLICATION_ID, 0));
    g_autoptr(GError) error = NULL;

    if (!g_application_register(application, NULL, &error)) {
        log_error("Cannot join the login's bus: %s", error->message);
        return EXIT_FAILURE;
    }
    if (g_application_get_is_remote(application)) {
        if (!window)
            log_info("Already running in this login; --window opens its window");
        else
            g_application_activate(application);
        g_dbus_connection_flush_sync(g_application_get_dbus_connection(application), NULL, NULL);
        return EXIT_SUCCESS;
    }
    if (!start(tray))
        return EXIT_FAILURE;
    g_signal_connect_swapped(application, "activate", G_CALLBACK(on_activate), tray);
    if (window)
        on_activate(tray);
    g_main_loop_run(tray->loop);
    prefs_close(&tray->prefs);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static struct tray tray;
    AUTO_FREE char *locale = installed_path(BIN_TO_DATA "/locale");
    gboolean window = FALSE, version = FALSE;
    const GOptionEntry options[] = {
        {"window", 'w', 0, G_OPTION_ARG_NONE, &window, N_("Open the window")},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, N_("Show the version")},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;

    (void)setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, locale);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    g_set_application_name(_("Cluster Lending"));

    g_option_context_set_summary(context,
                                 _("See what the cluster runs on this computer, and take it back"));
    g_option_context_add_main_entries(context, options, GETTEXT_PACKAGE);
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc > 1) {
        log_error("%s; see --help", error ? error->message : "No arguments are expected");
        return EXIT_USAGE;
    }
    if (version) {
        g_print("slurm-yield-tray %s\n", VERSION);
        return EXIT_SUCCESS;
    }
    tray.loop = g_main_loop_new(NULL, FALSE);
    g_unix_signal_add(SIGTERM, on_signal, tray.loop);
    g_unix_signal_add(SIGINT, on_signal, tray.loop);
    if (!gtk_init_check(NULL, NULL)) {
        log_error("Cannot open the display: start this inside a desktop login");
        return EXIT_FAILURE;
    }
    return run(&tray, window);
}
