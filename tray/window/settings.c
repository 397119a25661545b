/* The page of settings: the agent's, in the owner's words, and the tray's own. */
#include "tray/window/parts.h"
#include "tray/window/setting-row.h"

static const struct option awake_options[] = {
    {"auto", N_("Automatic")},
    {"always", N_("Always")},
    {"jobs", N_("While jobs are here")},
    {"never", N_("Never")},
    {NULL},
};

static const struct option overdue_options[] = {
    {"never", N_("Never")},      {"auto", N_("When little work is lost")},
    {"1h", N_("After an hour")}, {"4h", N_("After four hours")},
    {"1d", N_("After a day")},   {NULL},
};

static const struct option gpu_options[] = {
    {"pause", N_("Pause jobs")},
    {"evict", N_("Move jobs elsewhere")},
    {NULL},
};

/* One with no key is a heading. One that the agent does not have is left out. */
static const struct setting_look looks[] = {
    {NULL, N_("When you need the computer")},
    {"input.action", N_("When I use the keyboard or mouse"), NULL, action_options},
    {"terminal.action", N_("When I type in a remote or text terminal"), NULL, action_options},
    {"battery.action", N_("When on battery"), NULL, action_options},
    {"load.action", N_("When my programs are busy"), NULL, action_options},
    {"load.above", N_("Busy means processor use above")},
    {"programs.action", N_("When certain programs run"), NULL, action_options},
    {"programs.names", N_("Those programs"), N_("For example: zoom, steam")},
    {"keep.cores", N_("Cores that are never lent")},
    {"keep.memory", N_("Memory that stays mine")},
    {"pause.evict_after", N_("Move paused jobs elsewhere"), NULL, overdue_options},
    {"pause.gpu_jobs", N_("When jobs hold a GPU"), NULL, gpu_options},
    {NULL, N_("When you are away")},
    {"input.idle_after", N_("Resume paused jobs after")},
    {"input.admit_after", N_("Start new jobs after"), N_("Three times as long")},
    {"power.stay_awake", N_("Keep the computer awake"), NULL, awake_options},
    {"power.may_sleep", N_("Let the cluster power it down"), NULL, yes_no_options},
    {NULL, N_("This computer")},
    {"node.name", N_("Its name in the cluster"), N_("Found automatically")},
    {"node.owners", N_("Its owners"), N_("Whoever sits at it")},
    {"guest.unit", N_("Service that gets what the cluster leaves")},
};

struct settings_page {
    struct tray *tray;
    GtkWidget *grid;
    bool filled;
};

struct pref_switch {
    struct prefs *prefs;
    enum pref pref;
};

static void on_switched(GtkSwitch *widget, GParamSpec *property, struct pref_switch *state)
{
    prefs_set(state->prefs, state->pref, gtk_switch_get_active(widget));
}

static GtkWidget *add_switch(struct settings_page *page, const char *label, enum pref pref)
{
    struct pref_switch *state = NEW(struct pref_switch);
    GtkWidget *widget =
        g_object_new(GTK_TYPE_SWITCH, "active", page->tray->prefs.values[pref] != 0, NULL);

    *state = (struct pref_switch){&page->tray->prefs, pref};
    g_signal_connect(widget, "notify::active", G_CALLBACK(on_switched), state);
    setting_grid_add_widget(page->grid, label, widget);
    return widget;
}

static bool has_place(const char *key)
{
    for (size_t i = 0; i < LENGTH(looks); i++)
        if (g_strcmp0(looks[i].key, key) == 0)
            return true;
    return g_str_has_prefix(key, "hours."); /* on a page of their own */
}

static void update(void *data)
{
    struct settings_page *page = data;
    const struct status *status = page->tray->status;

    if (page->filled || !status->connected)
        return;
    page->filled = true;
    for (size_t i = 0; i < LENGTH(looks); i++) {
        if (!looks[i].key)
            setting_grid_add_heading(page->grid, _(looks[i].label));
        else if (status_setting(status, looks[i].key))
            setting_grid_add(page->grid, page->tray, &looks[i]);
    }
    /* A newer agent's keys go by their own names. */
    for (size_t i = 0; i < status->setting_count; i++) {
        const char *key = g_intern_string(status->settings[i].key);

        if (!has_place(key))
            setting_grid_add(
                page->grid, page->tray,
                g_memdup2(&(struct setting_look){key, key}, sizeof(struct setting_look)));
    }
    gtk_widget_show_all(page->grid);
}

void page_settings(struct tray *tray, GtkWidget *box)
{
    struct settings_page *page = NEW(struct settings_page);

    *page = (struct settings_page){tray, setting_grid_new()};
    setting_grid_add_heading(page->grid, _("Notifications"));

    GtkWidget *all = add_switch(page, _("Show notifications"), PREF_NOTIFY);
    GtkWidget *activity =
        add_switch(page, _("Also when the cluster starts or stops"), PREF_NOTIFY_ACTIVITY);
    GtkWidget *scroller = part_add(box, part_scroller(page->grid));

    g_object_bind_property(all, "active", activity, "sensitive", G_BINDING_SYNC_CREATE);
    g_object_set(box, "border-width", 0, NULL);
    g_object_set(page->grid, "border-width", 3 * GAP, NULL);
    g_object_set(scroller, "shadow-type", GTK_SHADOW_NONE, "hscrollbar-policy", GTK_POLICY_NEVER,
                 "overlay-scrolling", FALSE, NULL);
    gtk_container_set_focus_vadjustment(
        GTK_CONTAINER(page->grid),
        gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller)));
    tray_follow(tray, page->grid, update, page);
}
