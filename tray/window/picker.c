#include "tray/window/picker.h"

#include "tray/window/parts.h"

time_t picker_get(const struct picker *picker)
{
    guint year, month, day;

    gtk_calendar_get_date(GTK_CALENDAR(picker->calendar), &year, &month, &day);
    return mktime(&(struct tm){
        .tm_year = (int)year - 1900,
        .tm_mon = (int)month,
        .tm_mday = (int)day,
        .tm_hour = gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(picker->hour)),
        .tm_min = gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(picker->minute)),
        .tm_isdst = -1,
    });
}

static void on_changed(struct picker *picker)
{
    g_autofree char *date = words_date(picker_get(picker));

    gtk_button_set_label(GTK_BUTTON(picker->date), date);
    atk_object_set_description(gtk_widget_get_accessible(picker->date), date);
    if (!picker->setting)
        picker->changed(picker->data);
}

void picker_set(struct picker *picker, time_t moment)
{
    struct tm local;

    localtime_r(&moment, &local);
    picker->setting = true;
    gtk_calendar_select_day(GTK_CALENDAR(picker->calendar), 1);
    gtk_calendar_select_month(GTK_CALENDAR(picker->calendar), local.tm_mon, local.tm_year + 1900);
    gtk_calendar_select_day(GTK_CALENDAR(picker->calendar), local.tm_mday);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(picker->hour), local.tm_hour);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(picker->minute), local.tm_min);
    picker->setting = false;
}

static gboolean show_two_digits(GtkSpinButton *spin)
{
    g_autofree char *text = g_strdup_printf("%02d", gtk_spin_button_get_value_as_int(spin));

    gtk_entry_set_text(GTK_ENTRY(spin), text);
    return TRUE;
}

static GtkWidget *add_field(struct picker *picker, GtkWidget *field, const char *name,
                            const char *part)
{
    g_autofree char *full = g_strdup_printf("%s: %s", name, part);

    part_name(field, full);
    return part_add(picker->widget, field);
}

static GtkWidget *new_spin(struct picker *picker, double most, double step)
{
    GtkWidget *spin = gtk_spin_button_new_with_range(0, most, step);

    gtk_spin_button_set_wrap(GTK_SPIN_BUTTON(spin), TRUE);
    g_signal_connect(spin, "output", G_CALLBACK(show_two_digits), NULL);
    g_signal_connect_swapped(spin, "value-changed", G_CALLBACK(on_changed), picker);
    return spin;
}

struct picker *picker_new(const char *name, void (*changed)(void *data), void *data)
{
    struct picker *picker = NEW(struct picker);

    *picker = (struct picker){.widget = part_row(), .changed = changed, .data = data};
    picker->date = add_field(picker, gtk_menu_button_new(), name, _("date"));
    picker->hour = add_field(picker, new_spin(picker, 23, 1), name, _("hour"));
    part_add(picker->widget, gtk_label_new(":"));
    picker->minute = add_field(picker, new_spin(picker, 59, 5), name, _("minute"));

    GtkWidget *popover = gtk_popover_new(picker->date);

    picker->calendar =
        part_add(popover, g_object_new(GTK_TYPE_CALENDAR, "visible", TRUE, "margin", GAP, NULL));
    g_object_set(picker->date, "popover", popover, "width-request", 140, NULL);
    g_signal_connect_swapped(picker->calendar, "day-selected", G_CALLBACK(on_changed), picker);
    g_signal_connect_swapped(picker->calendar, "day-selected-double-click",
                             G_CALLBACK(gtk_popover_popdown), popover);
    return picker;
}
