#include "tray/model/words.h"

#include <langinfo.h>

#define NAME_CHARACTERS 32

static char *format_moment(time_t moment, const char *format)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(moment);

    return local ? g_date_time_format(local, format) : g_strdup("?");
}

static bool uses_12_hours(void)
{
    const char *format = nl_langinfo(T_FMT);

    return strstr(format, "%r") || strstr(format, "%I") || strstr(format, "%l");
}

static char *clock_time(time_t moment)
{
    return format_moment(moment, uses_12_hours() ? "%-I:%M %p" : "%H:%M");
}

char *words_date(time_t moment)
{
    /* TRANSLATORS: a date, as for strftime: "Mon 4 Jan". */
    /* xgettext:no-c-format */
    return format_moment(moment, _("%a %-d %b"));
}

char *words_date_and_time(time_t moment)
{
    g_autofree char *date = words_date(moment);
    g_autofree char *clock = clock_time(moment);

    return g_strdup_printf("%s, %s", date, clock);
}

char *words_until(time_t until, time_t now)
{
    if (until == day_start(now, 1))
        return g_strdup(_("until midnight"));

    bool today = until < day_start(now, 1);
    g_autofree char *when = today ? clock_time(until) : words_date_and_time(until);

    return g_strdup_printf(today ? C_("time of day", "until %s") : C_("date", "until %s"), when);
}

char *words_duration(guint64 seconds)
{
    unsigned minutes = (unsigned)MIN(seconds / 60, G_MAXUINT), hours = minutes / 60;

    if (minutes == 0)
        return g_strdup_printf(_("%u s"), (unsigned)seconds);
    if (hours == 0)
        return g_strdup_printf(_("%u min"), minutes);
    if (minutes % 60 == 0 || hours >= 100)
        return g_strdup_printf(_("%u h"), hours);
    return g_strdup_printf(_("%u h %u min"), hours, minutes % 60);
}

static char *what_happens(const struct status *status)
{
    unsigned running = status_count_jobs(status, "running");
    unsigned paused = status_count_jobs(status, "paused");

    if (streq(status->state, "lending"))
        return running ? g_strdup_printf(ngettext("%u job running", "%u jobs running", running),
                                         running)
                       : g_strdup(_("Open to the cluster"));
    if (streq(status->state, "sharing"))
        return running ? g_strdup_printf(
                             ngettext("%u job on spare power", "%u jobs on spare power", running),
                             running)
                       : g_strdup(_("Sharing spare power"));
    if (streq(status->state, "draining"))
        return running ? g_strdup_printf(ngettext("%u job finishing", "%u jobs finishing", running),
                                         running)
                       : g_strdup(_("No new jobs"));
    if (streq(status->state, "reserved"))
        return g_strdup(_("Reserved for you"));
    if (streq(status->reason, "hold"))
        return g_strdup(_("Held by the administrator"));
    if (paused && !streq(status->reason, "choice"))
        return g_strdup_printf(ngettext("%u job paused", "%u jobs paused", paused), paused);
    return g_strdup(_("Yours"));
}

static char *why_it_happens(const struct status *status)
{
    static const struct {
        const char *reason, *words;
    } clauses[] = {
        /* TRANSLATORS: this and the other clauses follow "Yours" or "2 jobs paused". */
        {"idle", N_("while the computer is idle")},   {"input", N_("while you work")},
        {"screen", N_("during your call or film")},   {"terminal", N_("while you use a terminal")},
        {"load", N_("while your programs are busy")}, {"battery", N_("while on battery")},
        {"hours", N_("during your work hours")},      {"away", N_("in case you come back")},
        {"unwatched", N_("in case you are here")},    {"starting", N_("while starting up")},
        {"sleep", N_("before going to sleep")},       {"shutdown", N_("before shutting down")},
    };

    for (size_t i = 0; i < LENGTH(clauses); i++)
        if (streq(status->reason, clauses[i].reason))
            return g_strdup(_(clauses[i].words));
    if (streq(status->reason, "program")) {
        g_autofree char *program = words_shorten(status->detail);

        return g_strdup_printf(_("while %s runs"), program);
    }
    if (streq(status->reason, "choice") && status->until == 0)
        return g_strdup(streq(status->choice.name, "lend") ? _("until you leave and come back")
                                                           : _("until you say otherwise"));
    return NULL;
}

char *words_headline(const struct status *status, time_t now)
{
    /* The other reasons end when the owner stops, so their time would only be a guess. */
    static const char *const timed[] = {"choice", "reservation", "hold", "hours", "away", NULL};

    if (!status->connected)
        return g_strdup(words_problem(&status->problems[0]));

    g_autofree char *what = what_happens(status);
    g_autofree char *why = why_it_happens(status);
    g_autofree char *until = status->until != 0 && g_strv_contains(timed, status->reason)
                                 ? words_until(status->until, now)
                                 : NULL;

    if (why && until)
        return g_strdup_printf("%s %s, %s", what, why, until);
    return g_strjoin(" ", what, why ? why : until, NULL);
}

const char *words_icon(const struct status *status)
{
    if (status->problem_count > 0)
        return "slurm-yield-trouble";
    if (streq(status->state, "lending"))
        return status_count_jobs(status, "running") ? "slurm-yield-running" : "slurm-yield-lending";
    if (streq(status->state, "sharing"))
        return "slurm-yield-sharing";
    if (streq(status->state, "draining"))
        return "slurm-yield-draining";
    return streq(status->state, "reserved") ? "slurm-yield-reserved" : "slurm-yield-paused";
}

const char *words_problem(const struct problem *problem)
{
    static const struct problem known[] = {
        {PROBLEM_NO_AGENT, N_("The lending service is not running")},
        {"slurm-config", N_("The cluster is not set up properly here")},
        {"node-unknown", N_("The cluster does not know this computer")},
        {"controller-unreachable", N_("The cluster cannot be reached")},
        {"slurm-refused", N_("The cluster refused a request")},
        {"job-tracking", N_("Some jobs might not pause")},
        {"no-idle-source", N_("There is no way to tell when you are away")},
        {"settings", N_("The settings have a mistake")},
        {"state-unsaved", N_("Your choices cannot be saved")},
    };

    for (size_t i = 0; i < LENGTH(known); i++)
        if (streq(problem->token, known[i].token))
            return _(known[i].sentence);
    return problem->sentence;
}

char *words_shorten(const char *text)
{
    if (g_utf8_strlen(text, -1) <= NAME_CHARACTERS)
        return g_strdup(text);

    g_autofree char *start = g_utf8_substring(text, 0, NAME_CHARACTERS - 1);

    return g_strconcat(start, "…", NULL);
}

char *words_job_name(guint32 id, const char *name)
{
    return *name ? words_shorten(name) : g_strdup_printf(_("Job %u"), id);
}

const char *words_job_state(const struct job *job)
{
    if (streq(job->state, "running"))
        return job->own ? _("yours, running") : _("running");
    if (streq(job->state, "paused"))
        return job->gpus ? _("paused, holding a GPU") : _("paused");
    if (streq(job->state, "suspended"))
        return _("suspended");
    return streq(job->state, "ending") ? _("ending") : job->state;
}

char *words_job(const struct job *job)
{
    g_autofree char *name = words_job_name(job->id, job->name);

    if (!*job->user)
        return g_strdup_printf("%s (%s)", name, words_job_state(job));
    return g_strdup_printf("%s (%s, %s)", name, job->user, words_job_state(job));
}
