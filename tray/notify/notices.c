#include "tray/notify/notices.h"

#include "common/time/clock.h"
#include "tray/model/usage.h"
#include "tray/model/words.h"

/* Seconds. */
enum {
    NAME_WAIT = 3,     /* for Slurm to name a new job */
    FINISH_WAIT = 10,  /* for the next job, before the cluster counts as done */
    BURST_WAIT = 600,  /* the same, once that has proved too short */
    END_WARNING = 300, /* before a timed choice ends */
    TROUBLE_WAIT = 10, /* so that a restart passes unremarked */
    TROUBLE_REPEAT = 3600,
    STUCK_BATCH = 5, /* jobs that fail to move within this are told of together */
    ABSENCE = 1800,
    /* An open-ended choice gets an end 7 days on where the agent was not told who owns it. */
    OPEN_ENDED = 7 * DAY_SECONDS - 3600,
};

static void tell(struct notices *notices, struct notice notice)
{
    const gint64 *prefs = notices->prefs->values;

    if (!notice.summary ||
        (prefs[PREF_NOTIFY] && (notice.topic != TOPIC_ACTIVITY || prefs[PREF_NOTIFY_ACTIVITY])))
        notices->show(&notice, notices->data);
}

static void review_welcome(struct notices *notices, const struct status *status)
{
    if (notices->welcomed || notices->prefs->values[PREF_WELCOMED] || !status->connected)
        return;
    notices->welcomed = true;
    tell(notices,
         (struct notice){TOPIC_WELCOME, _("This computer helps the cluster"),
                         _("It runs your colleagues’ jobs while you are away, and is yours again "
                           "the moment you return. The small screen in the panel shows what is "
                           "going on. To keep the computer, click it or open “Cluster Lending”."),
                         words_icon(status), COMMAND_WORK_HOURS});
}

static const struct job *first_running(const struct status *status)
{
    for (size_t i = 0; i < status->job_count; i++)
        if (!status->jobs[i].own && streq(status->jobs[i].state, "running"))
            return &status->jobs[i];
    return NULL;
}

static void tell_activity(struct notices *notices, const struct status *status, time_t now)
{
    const struct job *job = first_running(status);
    g_autofree char *headline = words_headline(status, now);
    g_autofree char *example = job ? words_job(job) : NULL;
    g_autofree char *body = g_strjoin("\n", headline, example, NULL);

    tell(notices,
         (struct notice){TOPIC_ACTIVITY,
                         job ? _("The cluster is using this computer")
                             : _("The cluster has stopped using this computer"),
                         body, words_icon(status), job ? COMMAND_KEEP_AGAIN : COMMAND_NONE});
}

static time_t review_activity(struct notices *notices, const struct status *status, time_t now)
{
    __auto_type activity = &notices->activity;
    const struct job *job = first_running(status);

    if (status->connected && !activity->known) {
        activity->known = true;
        activity->told = job != NULL;
    }
    if (!status->connected || activity->told == (job != NULL)) {
        activity->differs_since = 0;
        return TIME_NEVER;
    }
    if (activity->differs_since == 0)
        activity->differs_since = now;

    bool finished = !job && status_count_jobs(status, "paused") == 0;
    time_t due = activity->differs_since;

    if (finished)
        due += activity->bursty ? BURST_WAIT : FINISH_WAIT;
    else if (job && !*job->name)
        due += NAME_WAIT;
    if (now < due)
        return due;

    activity->bursty = job && activity->finished != 0 && now - activity->finished < BURST_WAIT;
    activity->finished = finished ? now : 0;
    activity->told = job != NULL;
    activity->differs_since = 0;
    tell_activity(notices, status, now);
    return TIME_NEVER;
}

static time_t review_end(struct notices *notices, const struct status *status, time_t now)
{
    const struct reservation *reservation = status_reservation_at(status, now);
    time_t start = status->choice.made, end = status->choice.until;

    if (reservation && streq(status->state, "reserved")) {
        start = reservation->from;
        end = reservation->until;
    }
    if (status_reservation_at(status, end))
        end = 0;
    if (notices->warned_end != 0 && notices->warned_end != end && status->connected) {
        /* Where it ran out, the notice of that takes the warning's place. */
        if (now < notices->warned_end)
            tell(notices, (struct notice){TOPIC_CHOICE});
        notices->warned_end = 0;
    }
    if (end <= now || notices->warned_end == end)
        return TIME_NEVER;

    time_t due = end - MIN(END_WARNING, (end - start) / 2);

    if (now < due)
        return due;

    g_autofree char *headline = words_headline(status, now);

    notices->warned_end = end;
    tell(notices, (struct notice){TOPIC_CHOICE, _("Your choice ends soon"), headline,
                                  words_icon(status), COMMAND_EXTEND});
    return TIME_NEVER;
}

static time_t review_reminder(struct notices *notices, const struct status *status, time_t now)
{
    time_t made = status->choice.made, until = status->choice.until;
    bool keeps = streq(status->choice.name, "pause") || streq(status->choice.name, "drain");

    if (notices->reminded_of != 0 && notices->reminded_of != made && status->connected) {
        notices->reminded_of = 0;
        tell(notices, (struct notice){TOPIC_CHOICE});
    }
    if (!keeps || (until != 0 && until - made < OPEN_ENDED))
        return TIME_NEVER;

    time_t due = MAX(made, MIN(notices->prefs->values[PREF_REMINDED], now)) + DAY_SECONDS;

    if (now < due)
        return due;

    unsigned days = (unsigned)((now - made) / DAY_SECONDS);
    g_autofree char *body = g_strdup_printf(
        ngettext("The cluster has been kept off it for %u day. On automatic, it is still yours "
                 "whenever you use it.",
                 "The cluster has been kept off it for %u days. On automatic, it is still yours "
                 "whenever you use it.",
                 days),
        days);

    notices->reminded_of = made;
    prefs_set(notices->prefs, PREF_REMINDED, now);
    tell(notices, (struct notice){TOPIC_CHOICE, _("Do you still need the whole computer?"), body,
                                  words_icon(status), COMMAND_AUTO});
    return now + DAY_SECONDS;
}

static time_t review_trouble(struct notices *notices, const struct status *status, time_t now)
{
    __auto_type trouble = &notices->trouble;
    const char *token = status->problem_count ? g_intern_string(status->problems[0].token) : NULL;

    if (token != trouble->token) {
        if (trouble->showing)
            tell(notices, (struct notice){TOPIC_TROUBLE});
        trouble->showing = false;
        trouble->token = token;
        trouble->since = now;
    }
    if (!token || trouble->showing)
        return TIME_NEVER;

    time_t due = trouble->since + TROUBLE_WAIT;

    if (token == trouble->told_token)
        due = MAX(due, trouble->told + TROUBLE_REPEAT);
    if (now < due)
        return due;

    g_autofree char *body = g_strdup_printf(_("%s. If this lasts, tell your administrator."),
                                            words_problem(&status->problems[0]));

    trouble->showing = true;
    trouble->told_token = token;
    trouble->told = now;
    tell(notices, (struct notice){TOPIC_TROUBLE, _("Trouble with lending this computer"), body,
                                  words_icon(status)});
    return TIME_NEVER;
}

time_t notices_review(struct notices *notices, const struct status *status, time_t now)
{
    static time_t (*const reviews[])(struct notices *, const struct status *, time_t) = {
        review_activity, review_reminder, review_end, review_trouble};
    time_t next = TIME_NEVER;

    review_welcome(notices, status);
    for (size_t i = 0; i < LENGTH(reviews); i++) {
        time_t due = reviews[i](notices, status, now);

        next = MIN(next, due);
    }
    return next;
}

void notices_choice_ended(struct notices *notices, const char *choice, const struct status *status,
                          time_t now)
{
    g_autofree char *headline = words_headline(status, now);
    bool lent = streq(choice, "lend") || streq(choice, "share");

    /* One that was extended ends, but the next goes on. */
    if (streq(choice, "reserve") && streq(status->state, "reserved"))
        return;
    notices->warned_end = 0;
    tell(notices,
         (struct notice){TOPIC_CHOICE,
                         streq(choice, "reserve") ? _("Your reservation has ended")
                                                  : _("Back to automatic"),
                         headline, words_icon(status), lent ? COMMAND_LEND : COMMAND_KEEP_AGAIN});
}

void notices_job_stuck(struct notices *notices, guint32 id, const char *name, time_t now)
{
    g_autofree char *shown = words_job_name(id, name);
    unsigned others = now - notices->stuck_at <= STUCK_BATCH ? notices->stuck_jobs : 0;
    g_autofree char *body =
        others == 0
            ? g_strdup_printf(_("“%s” cannot start again on another computer, so it stays here."),
                              shown)
            : g_strdup_printf(ngettext("“%s” and %u other job cannot start again on another "
                                       "computer, so they stay here.",
                                       "“%s” and %u other jobs cannot start again on another "
                                       "computer, so they stay here.",
                                       others),
                              shown, others);

    notices->stuck_jobs = others + 1;
    notices->stuck_at = now;
    tell(notices, (struct notice){TOPIC_REQUEST, _("Not every job could be moved"), body,
                                  "slurm-yield-paused"});
}

void notices_memory_freed(struct notices *notices, guint32 id, const char *name)
{
    g_autofree char *shown = words_job_name(id, name);
    g_autofree char *body =
        g_strdup_printf(_("“%s” was stopped to make room, and will start again later."), shown);

    tell(notices,
         (struct notice){TOPIC_REQUEST, _("Memory was running out"), body, "slurm-yield-paused"});
}

bool notices_away_due(const struct notices *notices, time_t now)
{
    const gint64 *prefs = notices->prefs->values;

    return prefs[PREF_WELCOMED] && day_start(prefs[PREF_AWAY_TOLD], 0) != day_start(now, 0);
}

time_t notices_absence(struct notices *notices, const struct status *status, time_t now)
{
    time_t left = notices->idle_since;

    if (!status->connected)
        return 0;
    notices->idle_since = status->idle_since;
    return left != 0 && status->idle_since == 0 && now - left >= ABSENCE &&
                   notices_away_due(notices, now)
               ? left
               : 0;
}

void notices_tell_away(struct notices *notices, GVariant *spans, time_t left, time_t now)
{
    struct usage usage;

    usage_sum(spans, (time_t[]){left, now}, &usage, 1);
    if (usage.lent == 0 || !notices_away_due(notices, now))
        return;

    g_autofree char *duration = words_duration(usage.lent);
    g_autofree char *users = usage_top_users(spans, left);
    g_autofree char *body =
        /* TRANSLATORS: first a duration, then a list of user names. */
        g_strdup_printf(_("This computer worked for %s on jobs from %s"), duration, users);

    prefs_set(notices->prefs, PREF_AWAY_TOLD, now);
    tell(notices, (struct notice){TOPIC_ACTIVITY});
    tell(notices, (struct notice){TOPIC_AWAY, _("While you were away"), body, "slurm-yield-running",
                                  COMMAND_HISTORY});
}
