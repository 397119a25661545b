#include "tray/window/parts.h"

GtkWidget *part_add(GtkWidget *container, GtkWidget *child)
{
    gtk_container_add(GTK_CONTAINER(container), child);
    return child;
}

GtkWidget *part_row(void)
{
    return gtk_box_new(GTK_ORIENTATION_HORIZONTAL, GAP);
}

GtkWidget *part_label(const char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

    if (style)
        part_style(label, style, true);
    return label;
}

GtkWidget *part_scroller(GtkWidget *child)
{
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", child, "vexpand", TRUE, "shadow-type",
                        GTK_SHADOW_IN, NULL);
}

GtkWidget *part_button(const char *mnemonic, GCallback on_clicked, void *data)
{
    GtkWidget *button = gtk_button_new_with_mnemonic(mnemonic);

    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(button, "clicked", on_clicked, data);
    return button;
}

GtkWidget *part_optional(GtkWidget *widget)
{
    gtk_widget_show_all(widget);
    gtk_widget_hide(widget);
    gtk_widget_set_no_show_all(widget, TRUE);
    return widget;
}

void part_present(GtkWidget *window)
{
    /* We never saw that click, and with an older time the window would open behind the others.
     * Display servers count the monotonic clock's milliseconds. */
    gtk_window_present_with_time(GTK_WINDOW(window), (guint32)(g_get_monotonic_time() / 1000));
}

void part_name(GtkWidget *widget, const char *name)
{
    atk_object_set_name(gtk_widget_get_accessible(widget), name);
}

void part_style(GtkWidget *widget, const char *style, bool on)
{
    GtkStyleContext *context = gtk_widget_get_style_context(widget);

    if (on)
        gtk_style_context_add_class(context, style);
    else
        gtk_style_context_remove_class(context, style);
}

void part_set_text(GtkWidget *label, const char *text)
{
    if (!streq(text, gtk_label_get_text(GTK_LABEL(label))))
        gtk_label_set_text(GTK_LABEL(label), text);
}
