#include "tray/notify/announcer.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/timerfd.h>

#include "common/log.h"
#include "common/time/clock.h"
#include "tray/model/usage.h"
#include "tray/model/words.h"
#include "tray/notify/notifier.h"

#define LOOK_BACK_DAYS 14
#define LOGIN_SECONDS 300 /* presence this recent is the login itself */

struct announcer {
    struct tray *tray;
    struct notices notices;
    int alarm; /* on the wall clock, which unlike GLib's timers goes on while the machine sleeps */
    time_t left; /* 0 at a login, where only the history knows */
    bool greeted;
};

static void show(const struct notice *notice, void *notifier)
{
    notifier_show(notifier, notice);
}

static void on_history(GObject *agent, GAsyncResult *result, gpointer data)
{
    struct announcer *announcer = data;
    g_autoptr(GVariant) spans = NULL;
    time_t now = clock_now().wall;

    /* Someone who may not read the history is not the owner, and needs no report. */
    if (!yield_agent_call_get_history_finish(YIELD_AGENT(agent), &spans, result, NULL))
        return;

    time_t left =
        announcer->left ? announcer->left : usage_last_presence(spans, now - LOGIN_SECONDS);

    if (left != 0)
        notices_tell_away(&announcer->notices, spans, left, now);
}

static void report_absence(struct announcer *announcer, time_t left, time_t now)
{
    announcer->left = left;
    /* Not interactive: nobody asked for this, so it must never raise a password dialog. */
    yield_agent_call_get_history(announcer->tray->agent,
                                 left ? left : day_start(now, -LOOK_BACK_DAYS),
                                 G_DBUS_CALL_FLAGS_NONE, -1, NULL, on_history, announcer);
}

static void review(void *data)
{
    struct announcer *announcer = data;
    const struct status *status = announcer->tray->status;
    time_t now = clock_now().wall;
    time_t next = notices_review(&announcer->notices, status, now);
    time_t left = notices_absence(&announcer->notices, status, now);
    struct itimerspec when = {.it_value.tv_sec = next == TIME_NEVER ? 0 : next};

    if (left != 0 ||
        (status->connected && !announcer->greeted && notices_away_due(&announcer->notices, now)))
        report_absence(announcer, left, now);
    announcer->greeted |= status->connected;
    if (timerfd_settime(announcer->alarm, TFD_TIMER_ABSTIME, &when, NULL) < 0)
        log_failure(-errno, "Cannot set the alarm for notifications");
}

static gboolean on_alarm(int fd, GIOCondition condition, gpointer announcer)
{
    review(announcer); /* setting the alarm anew also clears it */
    return G_SOURCE_CONTINUE;
}

static void on_choice_ended(struct announcer *announcer, const char *choice)
{
    notices_choice_ended(&announcer->notices, choice, announcer->tray->status, clock_now().wall);
}

static void on_job_evicted(struct announcer *announcer, guint id, const char *name,
                           const char *cause, gboolean requeued)
{
    if (!requeued)
        notices_job_stuck(&announcer->notices, id, name, clock_now().wall);
    else if (streq(cause, "memory"))
        notices_memory_freed(&announcer->notices, id, name);
}

void announcer_start(struct tray *tray)
{
    struct announcer *announcer = NEW(struct announcer);

    announcer->tray = tray;
    announcer->notices = (struct notices){&tray->prefs, show, tray->notifier};
    announcer->alarm = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    g_unix_fd_add(announcer->alarm, G_IO_IN, on_alarm, announcer);
    g_signal_connect_swapped(tray->agent, "choice-ended", G_CALLBACK(on_choice_ended), announcer);
    g_signal_connect_swapped(tray->agent, "job-evicted", G_CALLBACK(on_job_evicted), announcer);
    tray_follow(tray, NULL, review, announcer);
}
