/* Every item is made once and then only changed where it differs, since the panel redraws an open
 * menu for each change. */
#include "tray/menu.h"

#include "tray/commands.h"
#include "tray/model/words.h"

#define JOB_ROWS 6

struct item {
    struct tray *tray;
    enum command command;
    GtkWidget *widget;
};

struct menu {
    struct tray *tray;
    GtkWidget *headline, *problem, *jobs[JOB_ROWS], *keep;
};

static void update_item(void *data);

static void on_activate(struct item *item)
{
    update_item(item); /* the tick moves when the agent says so */
    commands_run(item->tray, item->command);
}

static void update_item(void *data)
{
    struct item *item = data;
    const struct status *status = item->tray->status;

    gtk_widget_set_sensitive(item->widget, command_possible(item->command, status));
    if (!command_choice(item->command))
        return;
    g_signal_handlers_block_by_func(item->widget, on_activate, item);
    g_object_set(item->widget, "active", command_in_force(item->command, status), NULL);
    g_signal_handlers_unblock_by_func(item->widget, on_activate, item);
}

static GtkWidget *append(GtkWidget *menu, GtkWidget *widget)
{
    gtk_menu_shell_append(GTK_MENU_SHELL(menu), widget);
    gtk_widget_show(widget);
    return widget;
}

static GtkWidget *attach(struct tray *tray, enum command command, GtkWidget *widget,
                         const char *signal)
{
    struct item *item = NEW(struct item);

    *item = (struct item){tray, command, widget};
    g_object_set(widget, "label", command_label(command), NULL);
    g_signal_connect_swapped(widget, signal, G_CALLBACK(on_activate), item);
    tray_follow(tray, NULL, update_item, item);
    return widget;
}

GtkWidget *menu_new_toggle(struct tray *tray, enum command command)
{
    return attach(tray, command, gtk_toggle_button_new(), "toggled");
}

static GtkWidget *append_command(struct tray *tray, GtkWidget *menu, enum command command)
{
    GtkWidget *widget = command_choice(command)
                            ? g_object_new(GTK_TYPE_CHECK_MENU_ITEM, "draw-as-radio", TRUE, NULL)
                            : gtk_menu_item_new();

    return append(menu, attach(tray, command, widget, "activate"));
}

static GtkWidget *append_submenu(GtkWidget *menu, const char *label, GtkWidget *submenu)
{
    GtkWidget *item = gtk_menu_item_new_with_label(label);

    gtk_menu_item_set_submenu(GTK_MENU_ITEM(item), submenu);
    return append(menu, item);
}

GtkWidget *menu_new_keep(struct tray *tray)
{
    GtkWidget *menu = gtk_menu_new();

    append_command(tray, menu, COMMAND_KEEP_HOUR);
    append_command(tray, menu, COMMAND_KEEP_TODAY);
    append_command(tray, menu, COMMAND_KEEP);
    return menu;
}

GtkWidget *menu_new_more(struct tray *tray)
{
    GtkWidget *menu = gtk_menu_new();

    append_command(tray, menu, COMMAND_DRAIN);
    append_command(tray, menu, COMMAND_SHARE);
    append_command(tray, menu, COMMAND_RESERVE);
    append_command(tray, menu, COMMAND_EJECT);
    append(menu, gtk_separator_menu_item_new());
    append_command(tray, menu, COMMAND_SETTINGS);
    append_command(tray, menu, COMMAND_QUIT);
    return menu;
}

/* NULL hides the item. On a change libdbusmenu passes the label on as it is, and the panel then
 * takes an underscore for a mnemonic; so we say that it has mnemonics, and escape them ourselves.
 */
static void set_label(GtkWidget *item, const char *text)
{
    g_autoptr(GString) label = g_string_new(text);

    g_string_replace(label, "_", "__", 0);
    if (text && !streq(label->str, gtk_menu_item_get_label(GTK_MENU_ITEM(item))))
        g_object_set(item, "use-underline", TRUE, "label", label->str, NULL);
    gtk_widget_set_visible(item, text != NULL);
}

static char *job_row(const struct status *status, size_t row)
{
    if (row >= status->job_count)
        return NULL;

    unsigned rest = (unsigned)(status->job_count - row);
    g_autofree char *text =
        row == JOB_ROWS - 1 && rest > 1
            ? g_strdup_printf(ngettext("and %u more job", "and %u more jobs", rest), rest)
            : words_job(&status->jobs[row]);

    /* The indent keeps a job from passing for one of our own items by its name. */
    return g_strconcat("\u2003", text, NULL);
}

static void update_menu(void *data)
{
    struct menu *menu = data;
    const struct status *status = menu->tray->status;
    g_autofree char *headline = words_headline(status, time(NULL));
    bool troubled = status->connected && status->problem_count > 0;

    set_label(menu->headline, headline);
    set_label(menu->problem, troubled ? words_problem(&status->problems[0]) : NULL);
    for (size_t i = 0; i < JOB_ROWS; i++) {
        g_autofree char *row = job_row(status, i);

        set_label(menu->jobs[i], row);
    }
    gtk_widget_set_sensitive(menu->keep, status->connected);
}

GtkWidget *menu_new(struct tray *tray)
{
    struct menu *menu = NEW(struct menu);
    GtkWidget *widget = gtk_menu_new();

    menu->tray = tray;
    /* These lines open the window. Disabled, they would be faint and out of the keyboard's reach.
     */
    menu->headline = append_command(tray, widget, COMMAND_WINDOW);
    menu->problem = append_command(tray, widget, COMMAND_WINDOW);
    for (size_t i = 0; i < JOB_ROWS; i++)
        menu->jobs[i] = append_command(tray, widget, COMMAND_WINDOW);
    append(widget, gtk_separator_menu_item_new());
    menu->keep = append_submenu(widget, _("Keep it for me"), menu_new_keep(tray));
    append_command(tray, widget, COMMAND_LEND);
    append_command(tray, widget, COMMAND_AUTO);
    append_submenu(widget, _("More"), menu_new_more(tray));
    append(widget, gtk_separator_menu_item_new());
    append_command(tray, widget, COMMAND_WINDOW);
    tray_follow(tray, NULL, update_menu, menu);
    return widget;
}
