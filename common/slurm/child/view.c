/* Reads a job's record. */
#include <pwd.h>
#include <sys/param.h>

#include "common/slurm/child/child.h"

#define NOTE_START "[slurm-yield %s: "
#define SHORTAGE_START "[slurm-yield: requeued because "

uint32_t record_id(const slurm_job_info_t *record)
{
#if SINCE_SLURM(26, 5)
    return record->step_id.job_id;
#else
    return record->job_id;
#endif
}

static enum seen state_of(const slurm_job_info_t *record, const char *node)
{
    uint32_t base = record->job_state & JOB_STATE_BASE;

    if (base == JOB_PENDING)
        return record->job_state & JOB_COMPLETING ? SEEN_REQUEUEING : SEEN_PENDING;
    if (base != JOB_RUNNING && base != JOB_SUSPENDED)
        return SEEN_ENDED;
    if (!hostlist_has(record->nodes, node))
        return SEEN_ELSEWHERE;
    if (base == JOB_SUSPENDED)
        return SEEN_SUSPENDED;
    return record->job_state & JOB_STOPPED ? SEEN_STOPPED : SEEN_RUNNING;
}

/* Adds up "gpu:2(IDX:0-1)" or "gpu:a100:2(IDX:0,3),mps:100", taking the job's first node for all.
 */
static uint32_t gpus_of(const slurm_job_info_t *record)
{
    const char *gres = record->gres_detail_cnt ? record->gres_detail_str[0] : NULL;
    uint32_t gpus = 0;

    for (const char *at = gres; at && (at = strstr(at, "gpu:")); at++) {
        if (at != gres && at[-1] != ',' && at[-1] != '/')
            continue;
        const char *count = memrchr(at, ':', strcspn(at, "(,"));
        gpus += MAX(1, (uint32_t)strtoul(count + 1, NULL, 10));
    }
    return gpus;
}

static void read_size(struct job_view *view, const slurm_job_info_t *record)
{
    uint64_t megabytes = record->pn_min_memory & ~MEM_PER_CPU;

    view->nodes = MAX(1, record->num_nodes);
    view->cores = record->num_cpus / view->nodes;
    if (record->pn_min_memory != NO_VAL64)
        view->memory = (record->pn_min_memory & MEM_PER_CPU ? view->cores : 1) * megabytes << 20;
    view->gpus = gpus_of(record);
}

void view_of(struct job_view *view, const slurm_job_info_t *record, const char *node)
{
    AUTO_FREE char *mark = text_format(NOTE_START, node);
    const struct passwd *user = getpwuid(record->user_id);
    /* The backfill scheduler gives a year to a job that has no limit. */
    bool limited = record->time_limit < 365 * 24 * 60;

    *view = (struct job_view){
        .state = state_of(record, node),
        .restarts = record->restart_cnt,
        .changed_at = record->suspend_time,
        .uid = record->user_id,
        .run_time = record->pre_sus_time,
        .time_limit = limited ? (time_t)record->time_limit * 60 : 0,
        .spans = record->num_nodes > 1 || record->het_job_id != 0,
        .requeueable = record->batch_flag && record->requeue,
        .held = record->priority == 0 && record->state_reason != WAIT_HELD_USER,
        .noted = record->admin_comment && strstr(record->admin_comment, mark),
    };
    if (view->state == SEEN_RUNNING || view->state == SEEN_STOPPED)
        view->running_since = record->suspend_time ? record->suspend_time : record->start_time;
    view->barred = view->state <= SEEN_STOPPED && record->priority == 0 &&
                   (record->state_reason == WAIT_HELD || record->state_reason == WAIT_HELD_USER);
    view->delayed = view->state == SEEN_PENDING && record->eligible_time > time(NULL) + 30;
    read_size(view, record);

    (void)snprintf(view->name, sizeof view->name, "%s", record->name ? record->name : "");
    if (user)
        (void)snprintf(view->user, sizeof view->user, "%s", user->pw_name);
    else
        (void)snprintf(view->user, sizeof view->user, "%u", record->user_id);
}

static char *comment_without(const slurm_job_info_t *record, const char *mark)
{
    char *comment = text_copy(record->admin_comment ? record->admin_comment : "");
    char *start = strstr(comment, mark);

    if (start) {
        char *end = strchrnul(start, ']');

        end += *end != '\0';
        if (start > comment && start[-1] == ' ')
            start--;
        else if (*end == ' ')
            end++;
        memmove(start, end, strlen(end) + 1);
    }
    return comment;
}

char *comment_with_shortage(const slurm_job_info_t *record, const char *node)
{
    AUTO_FREE char *others = comment_without(record, SHORTAGE_START);

    return text_format("%s%s" SHORTAGE_START "%s ran out of memory]", others, others[0] ? " " : "",
                       node);
}

char *comment_with_note(const slurm_job_info_t *record, const char *node, bool note)
{
    AUTO_FREE char *mark = text_format(NOTE_START, node);
    char *comment = comment_without(record, mark);

    if (!note)
        return comment;

    AUTO_FREE char *others = comment;
    AUTO_FREE char *advice =
        record->batch_flag && record->requeue
            ? text_format("to restart it elsewhere: scontrol requeue %u", record_id(record))
            : text_format("to give up: scancel %u", record_id(record));
    return text_format(
        "%s%s%spaused for this desktop's owner, at no cost to its time limit. It goes "
        "on when they leave; %s]",
        others, others[0] ? " " : "", mark, advice);
}
