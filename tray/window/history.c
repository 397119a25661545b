/* The page that charts the hours lent on each day of the last weeks. */
#include <math.h>

#include "tray/model/usage.h"
#include "tray/window/parts.h"

#define WEEKS 4
#define DAYS ((size_t)WEEKS * 7)
#define REFRESH_SECONDS 60

struct history {
    struct tray *tray;
    GtkWidget *total, *users, *chart, *weeks[WEEKS];
    time_t bounds[DAYS + 1];
    struct usage days[DAYS];
    time_t asked;
    bool refused;
};

static void use_colour(cairo_t *cairo, GtkWidget *chart, const char *style)
{
    GtkStyleContext *context = gtk_widget_get_style_context(chart);
    GdkRGBA colour;

    gtk_style_context_save(context);
    gtk_style_context_add_class(context, style);
    gtk_style_context_get_color(context, gtk_style_context_get_state(context), &colour);
    gtk_style_context_restore(context);
    gdk_cairo_set_source_rgba(cairo, &colour);
}

static PangoLayout *new_mark(GtkWidget *chart, int hours)
{
    g_autofree char *text = g_strdup_printf(_("%u h"), (unsigned)hours);

    return gtk_widget_create_pango_layout(chart, text);
}

static int axis_width(GtkWidget *chart)
{
    g_autoptr(PangoLayout) widest = new_mark(chart, 24);
    int width;

    pango_layout_get_pixel_size(widest, &width, NULL);
    return width + GAP;
}

static double day_width(GtkWidget *chart)
{
    return (gtk_widget_get_allocated_width(chart) - axis_width(chart)) / (double)DAYS;
}

static void draw_scale(cairo_t *cairo, GtkWidget *chart, int base, int height)
{
    for (int hours = 0; hours <= 24; hours += 6) {
        g_autoptr(PangoLayout) layout = new_mark(chart, hours);
        int y = base - height * hours / 24, text_width, text_height;

        use_colour(cairo, chart, "rule");
        cairo_rectangle(cairo, axis_width(chart), y, gtk_widget_get_allocated_width(chart), 1);
        cairo_fill(cairo);
        pango_layout_get_pixel_size(layout, &text_width, &text_height);
        gtk_render_layout(gtk_widget_get_style_context(chart), cairo,
                          axis_width(chart) - GAP - text_width, y - text_height / 2.0, layout);
    }
}

static gboolean on_draw(GtkWidget *chart, cairo_t *cairo, struct history *history)
{
    int base = gtk_widget_get_allocated_height(chart) - 2 * GAP, height = base - 2 * GAP;
    int axis = axis_width(chart);
    double width = day_width(chart);

    draw_scale(cairo, chart, base, height);
    for (size_t day = 0; day < DAYS; day++) {
        const struct usage *usage = &history->days[day];
        int left = axis + (int)((double)day * width) + (day % 7 == 0 ? 4 : 2);
        int right = axis + (int)((double)(day + 1) * width) - (day % 7 == 6 ? 4 : 2);
        /* Rounded up, so that a little is told from nothing. */
        double lent = ceil(height * MIN((double)usage->lent / DAY_SECONDS, 1));
        double all = ceil(height * MIN((double)(usage->lent + usage->offered) / DAY_SECONDS, 1));

        use_colour(cairo, chart, "offered");
        cairo_rectangle(cairo, left, base - all, right - left, all - lent);
        cairo_fill(cairo);
        use_colour(cairo, chart, "lent");
        cairo_rectangle(cairo, left, base - lent, right - left, lent);
        cairo_fill(cairo);
    }
    return GDK_EVENT_PROPAGATE;
}

static char *describe_day(const struct history *history, size_t day)
{
    g_autofree char *date = words_date(history->bounds[day]);
    g_autofree char *lent = words_duration(history->days[day].lent);

    return g_strdup_printf("%s: %s", date, lent);
}

static gboolean on_tooltip(GtkWidget *chart, int x, int y, gboolean keyboard, GtkTooltip *tooltip,
                           struct history *history)
{
    if (x < axis_width(chart))
        return FALSE;

    g_autofree char *text =
        describe_day(history, MIN((size_t)((x - axis_width(chart)) / day_width(chart)), DAYS - 1));

    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

/* The figures in words, which is all that a screen reader gets of the chart. */
static void show_figures(struct history *history, GVariant *spans)
{
    g_autoptr(GString) days = g_string_new(NULL);
    struct usage all;

    for (size_t day = 0; day < DAYS; day++) {
        g_autofree char *text = describe_day(history, day);

        if (history->days[day].lent > 0)
            g_string_append_printf(days, "%s\n", text);
    }
    atk_object_set_description(gtk_widget_get_accessible(history->chart), days->str);
    for (size_t i = 0; i < WEEKS; i++) {
        usage_sum(spans, (time_t[]){history->bounds[7 * i], history->bounds[7 * i + 7]}, &all, 1);

        g_autofree char *first = words_date(history->bounds[7 * i]);
        g_autofree char *lent = words_duration(all.lent);
        g_autofree char *text = g_strjoin("\n", first, all.lent ? lent : "–", NULL);

        part_set_text(history->weeks[i], text);
    }
    usage_sum(spans, (time_t[]){history->bounds[0], history->bounds[DAYS]}, &all, 1);

    g_autofree char *lent = words_duration(all.lent);
    g_autofree char *total = g_strdup_printf(_("Jobs ran here for %s in these four weeks"), lent);
    g_autofree char *names = usage_top_users(spans, history->bounds[0]);
    double core_hours = (double)all.core_seconds / 3600;
    g_autofree char *amount = g_strdup_printf("%'.*f", core_hours < 100, core_hours);
    /* TRANSLATORS: first a number, then a list of user names. */
    g_autofree char *users = g_strdup_printf(_("%s core-hours went to %s"), amount, names);

    part_set_text(history->total, all.lent ? total : _("No jobs ran here in these four weeks"));
    part_set_text(history->users, all.lent ? users : "");
}

static void on_history(GObject *agent, GAsyncResult *result, gpointer data)
{
    struct history *history = data;
    g_autoptr(GVariant) spans = NULL;
    g_autoptr(GError) error = NULL;

    if (!yield_agent_call_get_history_finish(YIELD_AGENT(agent), &spans, result, &error)) {
        g_dbus_error_strip_remote_error(error);
        part_set_text(history->total, _("The history cannot be shown"));
        part_set_text(history->users, error->message);
        history->refused = true;
        return;
    }
    usage_sum(spans, history->bounds, history->days, DAYS);
    show_figures(history, spans);
    gtk_widget_set_margin_start(gtk_widget_get_parent(history->weeks[0]),
                                axis_width(history->chart) + 4);
    gtk_widget_queue_draw(history->chart);
}

static void update(void *data)
{
    struct history *history = data;
    time_t now = time(NULL);
    struct tm today;

    /* Asking again after a refusal would raise polkit's dialog again. */
    if (!history->tray->status->connected || history->refused ||
        now - history->asked < REFRESH_SECONDS)
        return;
    history->asked = now;
    localtime_r(&now, &today);

    int first_monday = -((today.tm_wday + 6) % 7) - 7 * (WEEKS - 1);

    for (size_t day = 0; day <= DAYS; day++)
        history->bounds[day] = day_start(now, first_monday + (int)day);
    yield_agent_call_get_history(history->tray->agent, history->bounds[0], INTERACTIVE, on_history,
                                 history);
}

static void on_unmap(struct history *history)
{
    history->asked = 0;
    history->refused = false;
}

static GtkWidget *new_legend(void)
{
    GtkWidget *legend = part_row();

    part_add(legend, part_label("■", "lent"));
    gtk_widget_set_margin_end(part_add(legend, gtk_label_new(_("Jobs ran"))), 2 * GAP);
    part_add(legend, part_label("■", "offered"));
    part_add(legend, gtk_label_new(_("Open to the cluster, but unused")));
    gtk_widget_set_halign(legend, GTK_ALIGN_CENTER);
    return legend;
}

void page_history(struct tray *tray, GtkWidget *box)
{
    struct history *history = NEW(struct history);
    GtkWidget *lines = part_add(box, gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    GtkWidget *weeks = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, NULL);

    history->tray = tray;
    history->total = part_add(lines, part_label("", "heading"));
    history->users = part_add(lines, part_label("", NULL));
    history->chart =
        part_add(lines, g_object_new(GTK_TYPE_DRAWING_AREA, "vexpand", TRUE, "height-request", 140,
                                     "margin-top", GAP, "has-tooltip", TRUE, NULL));
    part_name(history->chart, _("Hours lent on each day"));
    atk_object_set_role(gtk_widget_get_accessible(history->chart), ATK_ROLE_CHART);
    part_add(lines, weeks);
    for (size_t i = 0; i < WEEKS; i++)
        history->weeks[i] = part_add(weeks, part_label("", NULL));
    part_add(box, new_legend());
    g_signal_connect(history->chart, "draw", G_CALLBACK(on_draw), history);
    g_signal_connect(history->chart, "query-tooltip", G_CALLBACK(on_tooltip), history);
    g_signal_connect_swapped(history->chart, "unmap", G_CALLBACK(on_unmap), history);
    tray_follow(tray, history->chart, update, history);
}
