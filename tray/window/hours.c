/* The page of work hours: a grid of the week's hours, and the settings that go with it. */
#include "common/time/text.h"
#include "tray/window/parts.h"
#include "tray/window/setting-row.h"

#define KEY "hours.work"
#define CELLS (7 * 24)
#define A_MONDAY 1704110400 /* at noon, UTC */

static const struct setting_look looks[] = {
    {KEY, N_("The same, to the minute"), N_("For example: Mon-Fri 8:30-17:00")},
    {"hours.holidays", N_("Days off"), N_("For example: 2027-12-24..2028-01-01")},
    {"hours.action", N_("During work hours"), NULL, action_options},
    {"hours.fit", N_("Start only jobs that end before work"), NULL, yes_no_options},
};

/* Each cell is a real button, which is what makes it work with a keyboard and a screen reader. */
struct hours {
    struct tray *tray;
    GtkWidget *grid, *cells[CELLS];
    GtkGesture *drag;
    struct week week;
    struct week before_drag;
    int anchor;       /* the cell where the drag began, or -1 */
    unsigned waiting; /* for the agent's answers, until when its value is behind ours */
};

static void on_toggled(GtkToggleButton *cell, struct hours *hours);

static int minutes_in(const struct week *week, int cell)
{
    int count = 0;

    for (int minute = cell * 60; minute < cell * 60 + 60; minute++)
        count += week_has(week, minute);
    return count;
}

static void set_cell(struct week *week, int cell, bool on)
{
    struct week hour = {0};

    week_add(&hour, cell * 60, cell * 60 + 60);
    for (size_t i = 0; i < LENGTH(hour.minutes); i++)
        week->minutes[i] =
            on ? week->minutes[i] | hour.minutes[i] : week->minutes[i] & ~hour.minutes[i];
}

static void show_week(struct hours *hours)
{
    for (int i = 0; i < CELLS; i++) {
        GtkToggleButton *cell = GTK_TOGGLE_BUTTON(hours->cells[i]);
        int minutes = minutes_in(&hours->week, i);

        g_signal_handlers_block_by_func(cell, on_toggled, hours);
        gtk_toggle_button_set_active(cell, minutes == 60);
        gtk_toggle_button_set_inconsistent(cell, minutes > 0 && minutes < 60);
        g_signal_handlers_unblock_by_func(cell, on_toggled, hours);
    }
}

static void update(void *data)
{
    struct hours *hours = data;
    const struct setting *setting = status_setting(hours->tray->status, KEY);

    gtk_widget_set_sensitive(hours->grid, setting && setting->writable);
    if (setting && hours->waiting == 0 && hours->anchor < 0 &&
        week_parse(setting->value, &hours->week, NULL) == 0)
        show_week(hours);
}

static void on_reply(GObject *agent, GAsyncResult *result, gpointer data)
{
    struct hours *hours = data;

    tray_check_reply(hours->tray, result);
    hours->waiting--;
    update(hours);
}

static void send_week(struct hours *hours)
{
    AUTO_FREE char *text = week_format(&hours->week);

    hours->waiting++;
    yield_agent_call_set(hours->tray->agent, KEY, text, INTERACTIVE, on_reply, hours);
}

static void on_toggled(GtkToggleButton *cell, struct hours *hours)
{
    set_cell(&hours->week, GPOINTER_TO_INT(g_object_get_data(G_OBJECT(cell), "index")),
             gtk_toggle_button_get_active(cell));
    show_week(hours);
    send_week(hours);
}

/* The nearest, for a point of the grid that is on none. */
static int cell_under_pointer(const struct hours *hours)
{
    double x = 0, y = 0;
    int left, top, right, bottom;
    GtkWidget *last = hours->cells[CELLS - 1];

    gtk_gesture_get_point(hours->drag, NULL, &x, &y);
    gtk_widget_translate_coordinates(hours->cells[0], hours->grid, 0, 0, &left, &top);
    gtk_widget_translate_coordinates(last, hours->grid, gtk_widget_get_allocated_width(last),
                                     gtk_widget_get_allocated_height(last), &right, &bottom);

    int hour = (int)((x - left) * 24 / (right - left)), day = (int)((y - top) * 7 / (bottom - top));

    return CLAMP(day, 0, 6) * 24 + CLAMP(hour, 0, 23);
}

/* Fills or clears the block between the anchor and the pointer. */
static void on_drag(struct hours *hours)
{
    int a = hours->anchor, b = cell_under_pointer(hours);

    if (a < 0)
        return;
    hours->week = hours->before_drag;
    for (int day = MIN(a, b) / 24; day <= MAX(a, b) / 24; day++)
        for (int hour = MIN(a % 24, b % 24); hour <= MAX(a % 24, b % 24); hour++)
            set_cell(&hours->week, day * 24 + hour, minutes_in(&hours->before_drag, a) < 60);
    show_week(hours);
}

static void on_drag_begin(struct hours *hours)
{
    gtk_gesture_set_state(hours->drag, GTK_EVENT_SEQUENCE_CLAIMED);
    hours->anchor = cell_under_pointer(hours);
    hours->before_drag = hours->week;
    on_drag(hours);
}

static void on_drag_end(struct hours *hours)
{
    hours->anchor = -1;
    send_week(hours);
}

/* The arrow keys move among the cells; Tab leaves them all at once. */
static gboolean on_focus(GtkWidget *grid, GtkDirectionType direction)
{
    if ((direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD) &&
        gtk_container_get_focus_child(GTK_CONTAINER(grid)))
        g_signal_stop_emission_by_name(grid, "focus");
    return FALSE;
}

static void add_day(struct hours *hours, GtkGrid *cells, GtkWidget *names, int day)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(A_MONDAY + day * DAY_SECONDS);
    g_autofree char *brief = g_date_time_format(date, "%a");
    g_autofree char *full = g_date_time_format(date, "%A");

    part_add(names, g_object_new(GTK_TYPE_LABEL, "label", brief, "xalign", 0.0, NULL));
    for (int hour = 0; hour < 24; hour++) {
        GtkWidget *cell = gtk_toggle_button_new();
        g_autofree char *name = g_strdup_printf("%s %02d:00–%02d:00", full, hour, hour + 1);

        part_style(cell, "hour", true);
        part_name(cell, name);
        gtk_widget_set_tooltip_text(cell, name);
        g_object_set_data(G_OBJECT(cell), "index", GINT_TO_POINTER(day * 24 + hour));
        g_signal_connect(cell, "toggled", G_CALLBACK(on_toggled), hours);
        gtk_grid_attach(cells, cell, hour, day, 1, 1);
        hours->cells[day * 24 + hour] = cell;
    }
}

static GtkWidget *new_week(struct hours *hours)
{
    GtkGrid *frame = g_object_new(GTK_TYPE_GRID, "column-spacing", GAP, "row-spacing", 2, NULL);
    GtkWidget *marks = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 2, NULL);
    GtkWidget *names = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "orientation",
                                    GTK_ORIENTATION_VERTICAL, NULL);

    hours->grid = g_object_new(GTK_TYPE_GRID, "column-homogeneous", TRUE, "row-homogeneous", TRUE,
                               "column-spacing", 2, "row-spacing", 2, "expand", TRUE, NULL);
    for (int hour = 0; hour < 24; hour += 2) {
        g_autofree char *mark = g_strdup_printf("%d", hour);

        part_add(marks, part_label(mark, "remark"));
    }
    for (int day = 0; day < 7; day++)
        add_day(hours, GTK_GRID(hours->grid), names, day);
    gtk_grid_attach(frame, marks, 1, 0, 1, 1);
    gtk_grid_attach(frame, names, 0, 1, 1, 1);
    gtk_grid_attach(frame, hours->grid, 1, 1, 1, 1);
    return GTK_WIDGET(frame);
}

void page_hours(struct tray *tray, GtkWidget *box)
{
    struct hours *hours = NEW(struct hours);
    GtkWidget *settings = setting_grid_new();

    hours->tray = tray;
    hours->anchor = -1;
    part_add(
        box,
        part_label(
            _("Drag over the hours in which the computer is yours, even if you are not at it."),
            NULL));
    part_add(box, new_week(hours));
    for (size_t i = 0; i < LENGTH(looks); i++)
        setting_grid_add(settings, tray, &looks[i]);
    part_add(box, settings);

    hours->drag = gtk_gesture_drag_new(hours->grid);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(hours->drag),
                                               GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(hours->drag, "drag-begin", G_CALLBACK(on_drag_begin), hours);
    g_signal_connect_swapped(hours->drag, "drag-update", G_CALLBACK(on_drag), hours);
    g_signal_connect_swapped(hours->drag, "drag-end", G_CALLBACK(on_drag_end), hours);
    g_signal_connect(hours->grid, "focus", G_CALLBACK(on_focus), NULL);
    tray_follow(tray, hours->grid, update, hours);
}
