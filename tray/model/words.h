/* The agent's tokens and numbers in the owner's language. All is plain text, never markup, and
 * what is not const is the caller's to g_free(). */
#pragma once

#include <glib/gi18n.h>

#include "common/time/calendar.h"
#include "tray/model/status.h"

/* What is happening, why, and until when. */
char *words_headline(const struct status *status, time_t now);
const char *words_icon(const struct status *status);
const char *words_problem(const struct problem *problem);

/* Someone's text, cut to what a menu or a notification has room for. */
char *words_shorten(const char *text);
char *words_job_name(guint32 id, const char *name);
/* Its name, its user and its state. */
char *words_job(const struct job *job);
const char *words_job_state(const struct job *job);

char *words_duration(guint64 seconds);
/* Never says "tomorrow", so the text stays true past midnight with no timer. */
char *words_until(time_t until, time_t now);
char *words_date(time_t moment);
char *words_date_and_time(time_t moment);
