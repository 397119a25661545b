#include "tray/window/setting-row.h"

#include "tray/window/confirm.h"
#include "tray/window/parts.h"

#define COLUMN_COUNT 2

const struct option action_options[] = {
    {"pause", N_("Pause jobs")},          {"drain", N_("Let jobs finish")},
    {"share", N_("Share spare power")},   {"lend", N_("Keep lending")},
    {"evict", N_("Move jobs elsewhere")}, {NULL},
};
const struct option yes_no_options[] = {{"no", N_("No")}, {"yes", N_("Yes")}, {NULL}};

struct row {
    struct tray *tray;
    const struct setting_look *look;
    GtkWidget *editor, *origin, *reset;
    char *shown;  /* the agent's value as last put in the editor */
    char *wanted; /* what the editor held when last shown or sent; NULL before that */
    char *asked;  /* what waits for a yes */
    bool waiting; /* for the agent's answer */
};

static void on_edited(struct row *row);

static void show_value(struct row *row, const char *value)
{
    GtkComboBox *combo = row->look->options ? GTK_COMBO_BOX(row->editor) : NULL;

    g_signal_handlers_block_by_func(row->editor, on_edited, row);
    if (!combo) {
        gtk_entry_set_text(GTK_ENTRY(row->editor), value);
    } else if (!gtk_combo_box_set_active_id(combo, value)) {
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), value, value);
        gtk_combo_box_set_active_id(combo, value);
    }
    g_signal_handlers_unblock_by_func(row->editor, on_edited, row);
    part_style(row->editor, "error", false);
    text_replace(&row->shown, value);
    text_replace(&row->wanted, value);
}

static const char *origin_words(const struct setting *setting)
{
    if (streq(setting->origin, "file") || streq(setting->origin, "pool"))
        return _("Set by the administrator");
    return setting->writable ? "" : _("Only the administrator can change this");
}

static void update(void *data)
{
    struct row *row = data;
    const struct setting *setting = status_setting(row->tray->status, row->look->key);
    const char *origin = setting ? origin_words(setting) : "";

    gtk_widget_set_sensitive(row->editor, setting && setting->writable);
    gtk_widget_set_visible(row->reset, setting && streq(setting->origin, "owner"));
    gtk_widget_set_visible(row->origin, *origin != '\0');
    part_set_text(row->origin, origin);
    atk_object_set_description(gtk_widget_get_accessible(row->editor), origin);
    /* What the owner is typing, or has typed wrongly, stays until the agent's value changes. */
    if (setting && !row->waiting && g_strcmp0(row->shown, setting->value) != 0)
        show_value(row, setting->value);
}

static void on_reply(GObject *agent, GAsyncResult *result, gpointer data)
{
    struct row *row = data;
    bool done = tray_check_reply(row->tray, result);

    row->waiting = false;
    if (done || row->look->options)
        text_replace(&row->shown, NULL);
    else
        part_style(row->editor, "error", true);
    update(row);
}

static void send_value(void *data)
{
    struct row *row = data;

    row->waiting = true;
    yield_agent_call_set(row->tray->agent, row->look->key, row->wanted, INTERACTIVE, on_reply, row);
}

static void send_value_after_question(void *data)
{
    struct row *row = data;

    text_replace(&row->wanted, row->asked);
    send_value(row);
}

static bool loses_work(const char *key, const char *value)
{
    if (streq(key, "pause.evict_after"))
        return !streq(value, "never");
    return (g_str_has_suffix(key, ".action") || streq(key, "pause.gpu_jobs")) &&
           streq(value, "evict");
}

static void on_edited(struct row *row)
{
    const char *value = row->look->options ? gtk_combo_box_get_active_id(GTK_COMBO_BOX(row->editor))
                                           : gtk_entry_get_text(GTK_ENTRY(row->editor));

    if (!row->wanted || !text_replace(&row->wanted, value))
        return;
    if (!loses_work(row->look->key, value)) {
        send_value(row);
        return;
    }
    /* The editor goes back now, so that a no needs nothing done. */
    text_replace(&row->asked, value);
    text_replace(&row->shown, NULL);
    update(row);
    confirm_later_loss(row->tray, send_value_after_question, row);
}

static gboolean on_focus_out(struct row *row)
{
    /* Turning to another window is no sign that the text is finished. */
    if (!gtk_widget_is_focus(row->editor) || !gtk_widget_get_mapped(row->editor))
        on_edited(row);
    return GDK_EVENT_PROPAGATE;
}

static void on_reset(struct row *row)
{
    yield_agent_call_unset(row->tray->agent, row->look->key, INTERACTIVE, on_reply, row);
}

/* GTK would change a list that the pointer passes over while the page scrolls. */
static gboolean ignore_wheel(GtkWidget *combo)
{
    g_signal_stop_emission_by_name(combo, "scroll-event");
    return GDK_EVENT_PROPAGATE;
}

static GtkWidget *new_editor(struct row *row)
{
    const struct setting_look *look = row->look;
    GtkWidget *editor = look->options ? gtk_combo_box_text_new() : gtk_entry_new();

    if (look->options) {
        for (const struct option *option = look->options; option->value; option++)
            gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(editor), option->value, _(option->label));
        g_signal_connect_swapped(editor, "changed", G_CALLBACK(on_edited), row);
        g_signal_connect(editor, "scroll-event", G_CALLBACK(ignore_wheel), NULL);
        return editor;
    }
    if (look->example)
        gtk_entry_set_placeholder_text(GTK_ENTRY(editor), _(look->example));
    g_signal_connect_swapped(editor, "activate", G_CALLBACK(on_edited), row);
    g_signal_connect_swapped(editor, "unmap", G_CALLBACK(on_edited), row);
    g_signal_connect_swapped(editor, "focus-out-event", G_CALLBACK(on_focus_out), row);
    return editor;
}

GtkWidget *setting_grid_new(void)
{
    return g_object_new(GTK_TYPE_GRID, "row-spacing", GAP, "column-spacing", 2 * GAP, NULL);
}

static void append_line(GtkWidget *grid, GtkWidget *first, int width)
{
    gtk_grid_attach_next_to(GTK_GRID(grid), first, NULL, GTK_POS_BOTTOM, width, 1);
}

void setting_grid_add_heading(GtkWidget *grid, const char *title)
{
    GtkWidget *heading = part_label(title, "heading");

    if (gtk_grid_get_child_at(GTK_GRID(grid), 0, 0))
        gtk_widget_set_margin_top(heading, 2 * GAP);
    append_line(grid, heading, COLUMN_COUNT);
}

/* Returns the box that holds the name. */
static GtkWidget *append_named(GtkWidget *grid, const char *label, GtkWidget *editor,
                               GtkWidget *holder)
{
    GtkWidget *name = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                   GTK_ALIGN_CENTER, "hexpand", TRUE, NULL);

    gtk_label_set_mnemonic_widget(GTK_LABEL(part_add(name, part_label(label, NULL))), editor);
    part_name(editor, label);
    append_line(grid, name, 1);
    gtk_widget_set_valign(holder, GTK_ALIGN_CENTER);
    gtk_grid_attach_next_to(GTK_GRID(grid), holder, name, GTK_POS_RIGHT, 1, 1);
    return name;
}

void setting_grid_add_widget(GtkWidget *grid, const char *label, GtkWidget *editor)
{
    gtk_widget_set_halign(editor, GTK_ALIGN_END);
    append_named(grid, label, editor, editor);
}

/* Tab goes by position, and until the next frame a button that has just appeared is top left. */
static void fix_tab_order(GtkWidget *box)
{
    g_autoptr(GList) children = gtk_container_get_children(GTK_CONTAINER(box));

    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    gtk_container_set_focus_chain(GTK_CONTAINER(box), children);
    G_GNUC_END_IGNORE_DEPRECATIONS
}

void setting_grid_add(GtkWidget *grid, struct tray *tray, const struct setting_look *look)
{
    struct row *row = NEW(struct row);
    GtkWidget *holder = g_object_new(GTK_TYPE_BOX, "width-request", 350, "hexpand", FALSE, NULL);
    g_autofree char *reset = g_strdup_printf(_("Reset “%s”"), _(look->label));

    *row = (struct row){tray, look};
    row->editor = part_add(holder, new_editor(row));
    row->reset = part_add(holder, part_optional(gtk_button_new_from_icon_name(
                                      "edit-undo-symbolic", GTK_ICON_SIZE_BUTTON)));
    row->origin = part_add(append_named(grid, _(look->label), row->editor, holder),
                           part_optional(part_label("", "remark")));
    gtk_widget_set_hexpand(row->editor, TRUE);
    part_style(holder, "linked", true);
    fix_tab_order(holder);
    part_name(row->reset, reset);
    gtk_widget_set_tooltip_text(row->reset, reset);
    g_signal_connect_swapped(row->reset, "clicked", G_CALLBACK(on_reset), row);
    tray_follow(tray, row->editor, update, row);
}
