#include "tray/window/window.h"

#include "tray/menu.h"
#include "tray/window/parts.h"

static const char style[] =
    "@define-color marked mix(@theme_selected_bg_color, @theme_fg_color, 0.15);"
    ".headline { font-size: larger; font-weight: bold; }"
    ".heading { font-weight: bold; }"
    ".remark { font-size: smaller; opacity: 0.75; }"
    ".hour { min-width: 14px; min-height: 16px; padding: 0; border: none; border-radius: 2px;"
    "  box-shadow: none; transition: none; background: alpha(@theme_fg_color, 0.1); }"
    ".hour:indeterminate { background: alpha(@marked, 0.5); }"
    ".hour:checked { background: @marked; }"
    ".hour:hover { box-shadow: inset 0 0 0 1px @theme_fg_color; }"
    ".hour:focus { outline: 2px solid @theme_fg_color; outline-offset: -2px; }"
    ".hour:disabled { opacity: 0.5; }"
    ".rule { color: alpha(@theme_fg_color, 0.12); }"
    ".lent { color: @marked; }"
    ".offered { color: alpha(@theme_fg_color, 0.16); }";

static const struct {
    const char *title;
    enum command command;
    void (*fill)(struct tray *tray, GtkWidget *page);
} pages[] = {
    {N_("Jobs"), COMMAND_WINDOW, page_jobs},
    {N_("Work hours"), COMMAND_WORK_HOURS, page_hours},
    {N_("Reservations"), COMMAND_RESERVE, page_reservations},
    {N_("Settings"), COMMAND_SETTINGS, page_settings},
    {N_("History"), COMMAND_HISTORY, page_history},
};

struct bar {
    GtkWidget *widget, *summary, *cause;
};

struct window {
    struct tray *tray;
    GtkWidget *widget, *icon, *headline, *keep, *notebook;
    struct bar problem, error;
    bool filled[LENGTH(pages)];
};

static struct bar add_bar(GtkWidget *box, GtkMessageType type)
{
    GtkWidget *lines = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    struct bar bar = {g_object_new(GTK_TYPE_INFO_BAR, "message-type", type, NULL)};

    bar.summary = part_add(lines, part_label("", "heading"));
    bar.cause = part_add(lines, part_label("", NULL));
    part_add(gtk_info_bar_get_content_area(GTK_INFO_BAR(bar.widget)), lines);
    part_add(box, part_optional(bar.widget));
    return bar;
}

static void show_bar(const struct bar *bar, const char *summary, const char *cause)
{
    part_set_text(bar->summary, summary);
    part_set_text(bar->cause, cause);
    gtk_widget_show(bar->widget);
}

static void update(void *data)
{
    struct window *window = data;
    const struct status *status = window->tray->status;
    g_autofree char *headline = words_headline(status, time(NULL));
    g_autoptr(GString) causes = g_string_new(NULL);

    for (size_t i = 0; i < status->problem_count; i++)
        g_string_append_printf(causes, "%s%s", i ? "\n" : "", status->problems[i].sentence);
    part_set_text(window->headline, headline);
    g_object_set(window->icon, "icon-name", words_icon(status), NULL);

    gtk_widget_set_sensitive(window->keep, status->connected);
    if (!status->connected)
        show_bar(&window->problem, _("Nothing can be chosen until it is back"),
                 _("“syield doctor” in a terminal tells your administrator what to mend."));
    else if (status->problem_count > 0)
        show_bar(&window->problem, words_problem(&status->problems[0]), causes->str);
    else
        gtk_widget_hide(window->problem.widget);
}

static GtkWidget *new_menu_button(const char *label, GtkWidget *menu)
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "popup", menu, "label", label, "image-position",
                     GTK_POS_RIGHT, "always-show-image", TRUE, NULL);

    gtk_button_set_image(GTK_BUTTON(button),
                         gtk_image_new_from_icon_name("pan-down-symbolic", GTK_ICON_SIZE_BUTTON));
    return button;
}

static GtkWidget *new_header(struct window *window)
{
    GtkWidget *header = g_object_new(GTK_TYPE_BOX, "spacing", 3 * GAP, "margin", 3 * GAP, NULL);
    GtkWidget *lines = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2 * GAP);
    struct tray *tray = window->tray;

    window->icon = part_add(header, g_object_new(GTK_TYPE_IMAGE, "pixel-size", 64, NULL));
    window->headline = part_add(lines, part_label("", "headline"));

    GtkWidget *choices = part_add(lines, part_row());

    window->keep = part_add(choices, new_menu_button(_("Keep it for me"), menu_new_keep(tray)));
    part_add(choices, menu_new_toggle(tray, COMMAND_LEND));
    part_add(choices, menu_new_toggle(tray, COMMAND_AUTO));
    part_add(choices, new_menu_button(_("More"), menu_new_more(tray)));
    part_add(header, lines);
    return header;
}

static void on_page(GtkNotebook *notebook, GtkWidget *page, guint index, struct window *window)
{
    gtk_widget_hide(window->error.widget);
    if (window->filled[index])
        return;
    window->filled[index] = true;
    pages[index].fill(window->tray, page);
    gtk_widget_show_all(page);
}

static gboolean on_key(GtkWidget *widget, GdkEventKey *event)
{
    bool closes = (event->state & GDK_CONTROL_MASK) &&
                  (event->keyval == GDK_KEY_w || event->keyval == GDK_KEY_q);

    if (!closes && event->keyval != GDK_KEY_Escape)
        return GDK_EVENT_PROPAGATE;
    gtk_window_close(GTK_WINDOW(widget));
    return GDK_EVENT_STOP;
}

static struct window *window_new(struct tray *tray)
{
    struct window *window = NEW(struct window);
    g_autoptr(GtkCssProvider) css = gtk_css_provider_new();
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

    gtk_css_provider_load_from_data(css, style, -1, NULL);
    gtk_style_context_add_provider_for_screen(gdk_screen_get_default(), GTK_STYLE_PROVIDER(css),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    window->tray = tray;
    window->widget = g_object_new(GTK_TYPE_WINDOW, "title", g_get_application_name(), "icon-name",
                                  APPLICATION_ID, "window-position", GTK_WIN_POS_CENTER,
                                  "default-width", 780, "default-height", 600, "child", box, NULL);
    part_add(box, new_header(window));
    window->problem = add_bar(box, GTK_MESSAGE_WARNING);
    window->error = add_bar(box, GTK_MESSAGE_ERROR);
    gtk_info_bar_set_show_close_button(GTK_INFO_BAR(window->error.widget), TRUE);
    g_signal_connect(window->error.widget, "response", G_CALLBACK(gtk_widget_hide), NULL);

    window->notebook =
        part_add(box, g_object_new(GTK_TYPE_NOTEBOOK, "show-border", FALSE, "vexpand", TRUE, NULL));
    for (size_t i = 0; i < LENGTH(pages); i++)
        gtk_notebook_append_page(GTK_NOTEBOOK(window->notebook),
                                 g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                              "spacing", 2 * GAP, "border-width", 3 * GAP, NULL),
                                 gtk_label_new(_(pages[i].title)));
    g_signal_connect(window->notebook, "switch-page", G_CALLBACK(on_page), window);
    g_signal_connect(window->widget, "delete-event", G_CALLBACK(gtk_widget_hide_on_delete), NULL);
    g_signal_connect_after(window->widget, "key-press-event", G_CALLBACK(on_key), NULL);
    tray_follow(tray, window->widget, update, window);
    gtk_widget_show_all(box);
    return window;
}

void window_open(struct tray *tray, enum command command)
{
    if (!tray->window)
        tray->window = window_new(tray);
    for (size_t i = 0; i < LENGTH(pages); i++)
        if (pages[i].command == command)
            gtk_notebook_set_current_page(GTK_NOTEBOOK(tray->window->notebook), (int)i);
    gtk_widget_hide(tray->window->error.widget);
    part_present(tray->window->widget);
}

GtkWindow *window_if_open(const struct tray *tray)
{
    return tray->window && gtk_widget_get_mapped(tray->window->widget)
               ? GTK_WINDOW(tray->window->widget)
               : NULL;
}

bool window_show_error(struct tray *tray, const char *summary, const char *cause)
{
    if (!window_if_open(tray))
        return false;
    if (!summary) {
        gtk_widget_hide(tray->window->error.widget);
        return true;
    }
    show_bar(&tray->window->error, summary, cause);
    return gtk_window_is_active(GTK_WINDOW(tray->window->widget));
}
