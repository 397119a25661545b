/* The page that lists the jobs. */
#include "tray/window/confirm.h"
#include "tray/window/parts.h"

enum {
    NAME,
    USER,
    STATE,
    CORES,
    MEMORY,
    GPUS,
    RUN_TIME,
    TIME_LEFT,
    TEXT_COLUMNS,
    ID = TEXT_COLUMNS
};

struct jobs {
    struct tray *tray;
    GtkListStore *store;
    GtkWidget *page, *view, *table, *empty, *move;
    guint ticker;
};

static void describe(const struct job *job, time_t now, char *cells[TEXT_COLUMNS])
{
    guint64 ran = job_run_time(job, now);

    cells[NAME] = *job->name ? g_strdup(job->name) : words_job_name(job->id, "");
    cells[USER] = g_strdup(job->user);
    cells[STATE] = g_strdup(words_job_state(job));
    cells[CORES] = job->cores ? g_strdup_printf("%u", job->cores) : g_strdup("–");
    cells[MEMORY] =
        job->memory ? g_format_size_full(job->memory, G_FORMAT_SIZE_IEC_UNITS) : g_strdup("–");
    cells[GPUS] = job->gpus ? g_strdup_printf("%u", job->gpus) : g_strdup("–");
    cells[RUN_TIME] = words_duration(ran);
    cells[TIME_LEFT] = job->time_limit ? words_duration(job->time_limit - MIN(ran, job->time_limit))
                                       : g_strdup("–");
}

static void update_row(GtkListStore *store, GtkTreeIter *row, const struct job *job, time_t now)
{
    char *cells[TEXT_COLUMNS];

    describe(job, now, cells);
    for (int i = 0; i < TEXT_COLUMNS; i++) {
        g_autofree char *old = NULL;

        gtk_tree_model_get(GTK_TREE_MODEL(store), row, i, &old, -1);
        if (g_strcmp0(old, cells[i]) != 0)
            gtk_list_store_set(store, row, i, cells[i], -1);
        g_free(cells[i]);
    }
}

static guint32 row_id(GtkTreeModel *model, GtkTreeIter *row)
{
    guint32 id;

    gtk_tree_model_get(model, row, ID, &id, -1);
    return id;
}

/* Both lists are ordered by id. Rows stay in place, and with them the selection and the scroll. */
static void merge_rows(GtkListStore *store, const struct status *status)
{
    GtkTreeModel *model = GTK_TREE_MODEL(store);
    GtkTreeIter next, added;
    bool more = gtk_tree_model_get_iter_first(model, &next);
    time_t now = time(NULL);

    for (size_t i = 0; i < status->job_count; i++) {
        const struct job *job = &status->jobs[i];

        while (more && row_id(model, &next) < job->id)
            more = gtk_list_store_remove(store, &next);
        if (more && row_id(model, &next) == job->id) {
            update_row(store, &next, job, now);
            more = gtk_tree_model_iter_next(model, &next);
        } else {
            gtk_list_store_insert_with_values(store, &added, (int)i, ID, job->id, -1);
            update_row(store, &added, job, now);
        }
    }
    while (more)
        more = gtk_list_store_remove(store, &next);
}

static void update_button(struct jobs *jobs)
{
    GtkTreeSelection *selection = gtk_tree_view_get_selection(GTK_TREE_VIEW(jobs->view));

    gtk_widget_set_sensitive(jobs->move, gtk_tree_selection_count_selected_rows(selection) > 0);
}

static void update(void *data);

static gboolean on_tick(gpointer data)
{
    struct jobs *jobs = data;

    jobs->ticker = 0;
    if (gtk_widget_get_mapped(jobs->page))
        update(jobs);
    return G_SOURCE_REMOVE;
}

static void update(void *data)
{
    struct jobs *jobs = data;
    const struct status *status = jobs->tray->status;

    merge_rows(jobs->store, status);
    gtk_widget_set_visible(jobs->table, status->job_count > 0);
    gtk_widget_set_visible(jobs->move, status->job_count > 0);
    gtk_widget_set_visible(jobs->empty, status->job_count == 0);
    part_set_text(jobs->empty, status->connected ? _("No jobs are on this computer") : "");
    for (size_t i = 0; i < status->job_count && jobs->ticker == 0; i++)
        if (status->jobs[i].running_since != 0)
            jobs->ticker = g_timeout_add_seconds(1, on_tick, jobs);
}

static void collect_id(GtkTreeModel *model, GtkTreePath *path, GtkTreeIter *row, gpointer ids)
{
    guint32 id = row_id(model, row);

    g_array_append_val((GArray *)ids, id);
}

static void on_move(struct jobs *jobs)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint32));

    gtk_tree_selection_selected_foreach(gtk_tree_view_get_selection(GTK_TREE_VIEW(jobs->view)),
                                        collect_id, ids);
    confirm_eject(jobs->tray, ids);
}

/* A long name is cut in its column. */
static gboolean on_tooltip(GtkTreeView *view, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
    GtkTreeModel *model;
    GtkTreeIter row;
    g_autofree char *name = NULL;

    if (!gtk_tree_view_get_tooltip_context(view, &x, &y, keyboard, &model, NULL, &row))
        return FALSE;
    gtk_tree_model_get(model, &row, NAME, &name, -1);

    g_autofree char *number = words_job_name(row_id(model, &row), "");
    g_autofree char *text = g_strjoin("\n", name, number, NULL);

    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void add_column(GtkTreeView *view, int index)
{
    static const char *const titles[TEXT_COLUMNS] = {N_("Name"),     N_("User"),     N_("State"),
                                                     N_("Cores"),    N_("Memory"),   N_("GPUs"),
                                                     N_("Run time"), N_("Time left")};
    double align = index >= CORES ? 1 : 0;
    GtkCellRenderer *cell = g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xalign", align, "xpad", GAP,
                                         "ypad", GAP / 2, NULL);
    GtkTreeViewColumn *column =
        gtk_tree_view_column_new_with_attributes(_(titles[index]), cell, "text", index, NULL);

    if (index == NAME)
        g_object_set(cell, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 16, NULL);
    g_object_set(column, "alignment", align, "expand", index == NAME, NULL);
    gtk_tree_view_append_column(view, column);
}

void page_jobs(struct tray *tray, GtkWidget *box)
{
    struct jobs *jobs = NEW(struct jobs);
    GType types[TEXT_COLUMNS + 1] = {[ID] = G_TYPE_UINT};

    for (int i = 0; i < TEXT_COLUMNS; i++)
        types[i] = G_TYPE_STRING;
    jobs->tray = tray;
    jobs->page = box;
    jobs->store = gtk_list_store_newv(LENGTH(types), types);
    jobs->view = gtk_tree_view_new_with_model(GTK_TREE_MODEL(jobs->store));
    for (int i = 0; i < TEXT_COLUMNS; i++)
        add_column(GTK_TREE_VIEW(jobs->view), i);
    part_name(jobs->view, _("Jobs"));
    gtk_widget_set_has_tooltip(jobs->view, TRUE);
    g_signal_connect(jobs->view, "query-tooltip", G_CALLBACK(on_tooltip), NULL);

    GtkTreeSelection *selection = gtk_tree_view_get_selection(GTK_TREE_VIEW(jobs->view));

    gtk_tree_selection_set_mode(selection, GTK_SELECTION_MULTIPLE);
    g_signal_connect_swapped(selection, "changed", G_CALLBACK(update_button), jobs);
    jobs->table = part_add(box, part_optional(part_scroller(jobs->view)));
    jobs->empty = part_add(box, part_optional(part_label("", "dim-label")));
    g_object_set(jobs->empty, "vexpand", TRUE, "xalign", 0.5, NULL);
    jobs->move = part_add(box, part_optional(part_button(_("_Move selected jobs elsewhere…"),
                                                         G_CALLBACK(on_move), jobs)));
    gtk_widget_set_halign(jobs->move, GTK_ALIGN_END);
    update_button(jobs);
    tray_follow(tray, jobs->page, update, jobs);
}
