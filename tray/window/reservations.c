/* The page that makes, lists and cancels reservations. */
#include "tray/window/confirm.h"
#include "tray/window/parts.h"
#include "tray/window/picker.h"

#define ONE_HOUR 3600

struct reservations {
    struct tray *tray;
    GtkWidget *form, *eject, *mine, *reserve, *length, *list;
    struct picker *from, *until;
    time_t seconds; /* kept when the start moves */
    char *listed;   /* what the list shows, to rebuild it only when that differs */
};

static void on_until(void *data)
{
    struct reservations *page = data;
    time_t until = picker_get(page->until);
    time_t seconds = until - picker_get(page->from);
    bool valid = seconds > 0 && until > time(NULL);
    g_autofree char *length = words_duration(MAX(seconds, 0));

    if (seconds > 0)
        page->seconds = seconds;
    part_set_text(page->length, valid         ? length
                                : seconds > 0 ? _("That time has passed")
                                              : _("The end must come after the start"));
    gtk_widget_set_sensitive(page->reserve, valid);
}

static void on_from(void *data)
{
    struct reservations *page = data;

    picker_set(page->until, picker_get(page->from) + page->seconds);
    on_until(page);
}

static void on_map(struct reservations *page)
{
    time_t now = time(NULL);

    if (picker_get(page->from) > now)
        return;
    picker_set(page->from, now);
    on_from(page);
}

static bool is_ticked(GtkWidget *box)
{
    return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(box));
}

static void reserve(void *data)
{
    struct reservations *page = data;
    time_t from = picker_get(page->from);

    yield_agent_call_reserve(page->tray->agent, from > time(NULL) ? from : 0,
                             picker_get(page->until), is_ticked(page->eject), is_ticked(page->mine),
                             INTERACTIVE, tray_on_reply, page->tray);
}

static void on_reserve(struct reservations *page)
{
    if (is_ticked(page->eject))
        confirm_later_loss(page->tray, reserve, page);
    else
        reserve(page);
}

static void on_cancel(struct tray *tray, GObject *button)
{
    yield_agent_call_cancel_reservation(tray->agent,
                                        GPOINTER_TO_UINT(g_object_get_data(button, "id")),
                                        INTERACTIVE, tray_on_reply, tray);
}

static GtkWidget *new_row(struct tray *tray, const struct reservation *reservation)
{
    g_autofree char *from = words_date_and_time(reservation->from);
    g_autofree char *until = words_until(reservation->until, reservation->from);
    g_autofree char *span = g_strjoin(" ", from, until, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_BOX, "spacing", 2 * GAP, "margin", GAP, NULL);
    GtkWidget *cancel = part_button(_("Cancel"), G_CALLBACK(on_cancel), tray);

    gtk_widget_set_hexpand(part_add(row, part_label(span, NULL)), TRUE);
    if (reservation->eject)
        part_add(row, part_label(_("moves jobs elsewhere"), "remark"));
    if (reservation->mine)
        part_add(row, part_label(_("my jobs may run"), "remark"));
    g_object_set_data(G_OBJECT(cancel), "id", GUINT_TO_POINTER(reservation->id));
    atk_object_set_description(gtk_widget_get_accessible(cancel), span);
    part_add(row, cancel);
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "can-focus", FALSE, "child",
                        row, NULL);
}

static void update(void *data)
{
    struct reservations *page = data;
    const struct status *status = page->tray->status;
    g_autoptr(GString) listed = g_string_new(NULL);

    gtk_widget_set_sensitive(page->form, status->connected);
    for (size_t i = 0; i < status->reservation_count; i++)
        g_string_append_printf(listed, "%u %" G_GINT64_FORMAT ",", status->reservations[i].id,
                               status->reservations[i].until);
    if (!text_replace(&page->listed, listed->str))
        return;
    gtk_container_foreach(GTK_CONTAINER(page->list), (GtkCallback)(GCallback)gtk_widget_destroy,
                          NULL);
    for (size_t i = 0; i < status->reservation_count; i++)
        gtk_widget_show_all(part_add(page->list, new_row(page->tray, &status->reservations[i])));
}

static GtkWidget *new_form(struct reservations *page)
{
    GtkGrid *grid =
        g_object_new(GTK_TYPE_GRID, "row-spacing", GAP, "column-spacing", 2 * GAP, NULL);

    page->from = picker_new(_("From"), on_from, page);
    page->until = picker_new(_("Until"), on_until, page);
    page->length = part_label("", "dim-label");
    page->eject = gtk_check_button_new_with_mnemonic(_("Move _jobs elsewhere when it begins"));
    page->mine = gtk_check_button_new_with_mnemonic(
        _("Let my _own jobs run (shows my name to the cluster)"));
    page->reserve = part_button(_("_Reserve"), G_CALLBACK(on_reserve), page);
    part_style(page->reserve, "suggested-action", true);
    g_object_set(page->reserve, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_END, "hexpand", TRUE,
                 NULL);
    gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", _("From"), "xalign", 1.0, NULL), 0,
                    0, 1, 1);
    gtk_grid_attach(grid, page->from->widget, 1, 0, 1, 1);
    gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", _("Until"), "xalign", 1.0, NULL), 0,
                    1, 1, 1);
    gtk_grid_attach(grid, page->until->widget, 1, 1, 1, 1);
    gtk_grid_attach(grid, page->length, 2, 1, 1, 1);
    gtk_grid_attach(grid, page->eject, 1, 2, 1, 1);
    gtk_grid_attach(grid, page->mine, 1, 3, 1, 1);
    gtk_grid_attach(grid, page->reserve, 2, 2, 1, 2);
    return GTK_WIDGET(grid);
}

void page_reservations(struct tray *tray, GtkWidget *box)
{
    struct reservations *page = NEW(struct reservations);
    GtkWidget *none =
        g_object_new(GTK_TYPE_LABEL, "label", _("No reservations"), "visible", TRUE, NULL);

    page->tray = tray;
    page->seconds = 2 * (time_t)ONE_HOUR;
    part_add(box, part_label(_("Claim the computer for a time. Before then, only jobs that will "
                               "finish in time may start."),
                             NULL));
    page->form = part_add(box, new_form(page));
    page->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    part_style(none, "dim-label", true);
    gtk_list_box_set_placeholder(GTK_LIST_BOX(page->list), none);
    part_add(box, part_scroller(page->list));
    g_signal_connect_swapped(page->form, "map", G_CALLBACK(on_map), page);
    tray_follow(tray, page->form, update, page);
}
