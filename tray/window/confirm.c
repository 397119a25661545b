#include "tray/window/confirm.h"

#include "tray/window/parts.h"
#include "tray/window/window.h"

/* Only one question is open at a time: a new one replaces it, having newer figures. */
static struct {
    struct tray *tray;
    GtkWidget *dialog;
    void (*then)(void *data);
    void *data;
    GArray *ids; /* so that a job that arrives while the owner reads is not ejected unseen */
    unsigned moved, stuck;
    guint64 seconds;
} question;

static bool is_among(const struct job *job, const GArray *ids)
{
    for (guint i = 0; ids && i < ids->len; i++)
        if (g_array_index(ids, guint32, i) == job->id)
            return true;
    return !ids && !job->own;
}

static void prepare(struct tray *tray, const GArray *ids, void (*then)(void *), void *data)
{
    if (question.dialog)
        gtk_widget_destroy(question.dialog);
    if (question.ids)
        g_array_unref(question.ids);
    question =
        (__typeof__(question)){tray, NULL, then, data, g_array_new(FALSE, FALSE, sizeof(guint32))};
    for (size_t i = 0; i < tray->status->job_count; i++) {
        const struct job *job = &tray->status->jobs[i];

        if (!is_among(job, ids))
            continue;
        g_array_append_val(question.ids, job->id);
        /* With no name yet, Slurm has not said whether it can be requeued: assume the loss. */
        if (job->requeueable || !*job->name) {
            question.moved++;
            question.seconds += job_run_time(job, time(NULL));
        } else {
            question.stuck++;
        }
    }
}

static void on_response(GtkWidget *dialog, int response)
{
    gtk_widget_destroy(dialog);
    question.dialog = NULL;
    if (response == GTK_RESPONSE_ACCEPT)
        question.then(question.data);
    else
        tray_refresh(question.tray);
}

/* With no label for the yes, it only informs. */
static void ask(const char *title, const char *text, const char *yes)
{
    GtkWindow *parent = window_if_open(question.tray);
    GtkWidget *dialog = gtk_message_dialog_new(parent, GTK_DIALOG_MODAL, GTK_MESSAGE_WARNING,
                                               GTK_BUTTONS_NONE, "%s", title);

    part_name(dialog, title);
    gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", text);
    gtk_dialog_add_button(GTK_DIALOG(dialog), yes ? _("_Cancel") : _("_Close"),
                          GTK_RESPONSE_CANCEL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_CANCEL);
    if (yes) {
        GtkWidget *button = gtk_dialog_add_button(GTK_DIALOG(dialog), yes, GTK_RESPONSE_ACCEPT);

        gtk_style_context_add_class(gtk_widget_get_style_context(button), "destructive-action");
    }
    if (!parent)
        gtk_window_set_position(GTK_WINDOW(dialog), GTK_WIN_POS_CENTER);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), NULL);
    question.dialog = dialog;
    part_present(dialog);
}

static void eject(void *tray)
{
    GVariant *ids = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, question.ids->data,
                                              question.ids->len, sizeof(guint32));

    yield_agent_call_eject(question.tray->agent, ids, INTERACTIVE, tray_on_reply, tray);
}

static void describe_loss(GString *text)
{
    g_autofree char *lost = words_duration(question.seconds);

    g_string_append_printf(
        text,
        ngettext("It starts again from the beginning, and loses up to %s of work.",
                 "They start again from the beginning, and lose up to %s of work in all.",
                 question.moved),
        lost);
    g_string_append_printf(text, " %s", _("Pausing loses nothing."));
}

void confirm_eject(struct tray *tray, const GArray *ids)
{
    g_autoptr(GString) text = g_string_new(NULL);

    prepare(tray, ids, eject, tray);
    if (question.ids->len == 0)
        return; /* to the agent, no ids means all jobs */
    if (question.moved > 0)
        describe_loss(text);
    if (question.moved > 0 && question.stuck > 0)
        g_string_append(text, "\n\n");
    if (question.stuck > 0)
        g_string_append_printf(
            text,
            ngettext("%u job cannot start again on another computer, and stays here.",
                     "%u jobs cannot start again on another computer, and stay here.",
                     question.stuck),
            question.stuck);

    g_autofree char *title = g_strdup_printf(
        ngettext("Move %u job elsewhere?", "Move %u jobs elsewhere?", question.moved),
        question.moved);

    if (question.moved > 0)
        ask(title, text->str, _("_Move"));
    else
        ask(_("Nothing can be moved"), text->str, NULL);
}

void confirm_later_loss(struct tray *tray, void (*then)(void *data), void *data)
{
    g_autoptr(GString) text = g_string_new(
        _("A job that is moved starts again from the beginning, and loses what it has not saved."));

    prepare(tray, NULL, then, data);
    if (question.moved > 0) {
        g_autofree char *lost = words_duration(question.seconds);

        g_string_append_c(text, ' ');
        g_string_append_printf(text, _("Right now that would be up to %s of work."), lost);
    }
    ask(_("Move jobs elsewhere instead of pausing them?"), text->str, _("_Move"));
}
