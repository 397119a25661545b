#include "common/slurm/report.h"

#include <inttypes.h>
#include <sys/param.h>

#include "common/util.h"
#include "config.h"

#define TAG "[slurm-yield format="
#define START TAG "1 "
#define TOKEN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+~.,"

int64_t day_number(time_t moment)
{
    return moment_to_wall(moment) / DAY_SECONDS;
}

int64_t tally_lent(const struct tally *tally, int64_t day)
{
    int64_t age = tally->last - day;

    return age >= 0 && age < TALLY_DAYS ? tally->lent[age] : 0;
}

void tally_add(struct tally *tally, int64_t day, int64_t seconds)
{
    struct tally old = *tally;

    tally->first = old.first ? MIN(old.first, day) : day;
    tally->last = MAX(old.last, day);
    for (int64_t age = 0; age < TALLY_DAYS; age++)
        tally->lent[age] =
            tally_lent(&old, tally->last - age) + (tally->last - age == day ? seconds : 0);
}

void report_set_state(struct report *report, const char *state)
{
    (void)snprintf(report->state, sizeof report->state, "%s", state);
}

void report_begin(struct report *report, const struct decision *decision, const struct job *jobs,
                  size_t count, time_t now)
{
    enum reason reason = decision->reason;
    /* Any other end would give away when the owner last touched the machine. */
    bool scheduled = reason == REASON_HOURS || reason == REASON_HOLD || reason == REASON_CHOICE ||
                     reason == REASON_RESERVATION;

    report_set_state(report, reason == REASON_SLEEP || reason == REASON_SHUTDOWN
                                 ? STATE_OFF
                                 : state_name(decision));
    (void)snprintf(report->version, sizeof report->version, "%s", VERSION);
    report->at = now;
    report->until = scheduled ? decision->until : 0;
    report->running = report->paused = 0;
    report->trouble[0] = '\0';
    for (const struct job *job = jobs; job < jobs + count; job++) {
        bool live = job->here && !job_is_over(job) && !job_stopped_by_others(job);

        report->running += live && !job->paused_since;
        report->paused += live && job->paused_since;
    }
}

void report_add_trouble(struct report *report, const char *token)
{
    size_t length = strlen(report->trouble);

    if (length + 1 + strlen(token) < sizeof report->trouble)
        (void)snprintf(report->trouble + length, sizeof report->trouble - length, "%s%s",
                       length ? "," : "", token);
}

bool report_has_trouble(const struct report *report, const char *token)
{
    return list_has(report->trouble, token);
}

bool report_same(const struct report *a, const struct report *b)
{
    if (!a->state[0] || !b->state[0])
        return a->state[0] == b->state[0];
    return streq(a->state, b->state) && a->by_pool == b->by_pool && streq(a->version, b->version) &&
           a->until == b->until && a->running == b->running && a->paused == b->paused &&
           streq(a->applied, b->applied) && streq(a->trouble, b->trouble) &&
           a->may_sleep == b->may_sleep;
}

bool report_is_alive(const struct report *report, time_t now)
{
    return report->state[0] && !streq(report->state, STATE_STOPPED) &&
           imaxabs(now - report->at) < SILENT_AFTER;
}

bool report_is_agents(const struct report *report, time_t now)
{
    return !report->by_pool && (report_is_alive(report, now) || streq(report->state, STATE_OFF));
}

/* The fields stand in a fixed order. Each of these passes on NULL once one is not as it should be.
 */
static const char *read_token(const char *text, const char *name, char *token, size_t size)
{
    const char *value = text ? starts_with(text, name) : NULL;
    size_t length = value ? strspn(value, TOKEN_LETTERS) : size;

    if (length >= size)
        return NULL;
    *(char *)mempcpy(token, value, length) = '\0';
    return value + length;
}

static const char *read_number(const char *text, const char *name, int64_t *number)
{
    const char *value = text ? starts_with(text, name) : NULL;
    size_t digits = value ? strspn(value, "0123456789") : 0;

    if (digits == 0 || digits > 10)
        return NULL;
    *number = strtoll(value, NULL, 10);
    return value + digits;
}

bool report_read(struct report *report, const char *comment)
{
    const char *at = comment ? strstr(comment, START) : NULL;
    int64_t may_sleep = 0;
    char by[8] = "";

    *report = (struct report){0};
    at = read_token(at, START "by=", by, sizeof by);
    at = read_token(at, " version=", report->version, sizeof report->version);
    at = read_number(at, " at=", &report->at);
    at = read_token(at, " state=", report->state, sizeof report->state);
    at = read_number(at, " until=", &report->until);
    at = read_number(at, " running=", &report->running);
    at = read_number(at, " paused=", &report->paused);
    at = read_token(at, " applied=", report->applied, sizeof report->applied);
    at = read_token(at, " trouble=", report->trouble, sizeof report->trouble);
    at = read_number(at, " may_sleep=", &may_sleep);
    at = read_number(at, " days=", &report->tally.first);
    at = read_number(at, "-", &report->tally.last);
    for (size_t i = 0; i < TALLY_DAYS; i++)
        at = read_number(at, i == 0 ? " lent=" : ",", &report->tally.lent[i]);
    report->by_pool = streq(by, "pool");
    report->may_sleep = may_sleep != 0;
    /* Fields that a later version has added are passed over. */
    if (!at || !report->state[0] || !strchr(at, ']'))
        *report = (struct report){0};
    return report->state[0];
}

char *report_write(const struct report *report, const char *comment)
{
    char *text = text_copy(comment ? comment : "");
    const struct tally *tally = &report->tally;

    for (char *start = NULL; (start = strstr(text, TAG));) {
        char *end = strchrnul(start, ']');

        end += *end != '\0';
        start -= start > text && start[-1] == ' ';
        memmove(start, end, strlen(end) + 1);
    }
    if (!report->state[0])
        return text;

    text_append(&text,
                "%s" START "by=%s version=%s at=%" PRId64 " state=%s until=%" PRId64
                " running=%" PRId64 " paused=%" PRId64 " applied=%s trouble=%s may_sleep=%d"
                " days=%" PRId64 "-%" PRId64,
                text[0] ? " " : "", report->by_pool ? "pool" : "agent", report->version, report->at,
                report->state, report->until, report->running, report->paused, report->applied,
                report->trouble, report->may_sleep, tally->first, tally->last);
    for (size_t i = 0; i < TALLY_DAYS; i++)
        text_append(&text, "%s%" PRId64, i == 0 ? " lent=" : ",", tally->lent[i]);
    text_append(&text, "]");
    return text;
}
