/* why and move: for the submitter of a job, who has no privilege. */
#include <sys/param.h>

#include "common/command/output.h"
#include "common/time/scan.h"
#include "common/time/text.h"
#include "pool/commands/commands.h"
#include "pool/desk.h"
#include "pool/hostlist.h"

struct inquiry {
    const char *typed;
    job_info_msg_t *message;
    const slurm_job_info_t *record;
    struct job_view view;
    struct selection selection; /* the job's nodes, while it has any */
    const node_info_t *pauser;  /* the first of them that has paused it, or NULL */
};

static void inquiry_done(struct inquiry *inquiry)
{
    free_jobs(&inquiry->message);
    selection_done(&inquiry->selection);
}

static bool is_meant(const slurm_job_info_t *record, uint32_t id, char sign, uint32_t part)
{
    if (sign == '_')
        return record->array_job_id == id && record->array_task_id == part;
    if (sign == '+')
        return record->het_job_id == id && record->het_job_offset == part;
    return record_id(record) == id;
}

static int find_record(struct inquiry *inquiry)
{
    const char *p = inquiry->typed;
    int id = 0, part = 0;
    bool valid = scan_digits(&p, 1, 9, &id) && id > 0;
    char sign = *p;

    if (sign == '_' || sign == '+') {
        p++;
        valid = valid && scan_digits(&p, 1, 9, &part);
    }
    if (!valid || *p)
        return usage_error("\"%s\" is not a job's number, such as 4711 or 4711_3", inquiry->typed);
    if (!start_slurm())
        return EXIT_FAILURE;

    int error = slurm_outcome(slurm_load_job(&inquiry->message, (uint32_t)id, SHOW_ALL));
    if (error && error != ESLURM_INVALID_JOB_ID)
        return slurm_failure(error, "read the job");
    for (uint32_t i = 0; !error && i < inquiry->message->record_count; i++)
        if (is_meant(&inquiry->message->job_array[i], (uint32_t)id, sign, (uint32_t)part))
            inquiry->record = &inquiry->message->job_array[i];
    if (!inquiry->record)
        return failure("Slurm shows no job %s%s", inquiry->typed,
                       sign == '_' ? " that has started" : "");
    return EXIT_SUCCESS;
}

static int inquire(struct inquiry *inquiry)
{
    int r = find_record(inquiry);

    if (r)
        return r;
    view_of(&inquiry->view, inquiry->record, "");
    if (inquiry->view.state != SEEN_ELSEWHERE)
        return EXIT_SUCCESS;

    r = selection_load(&inquiry->selection, inquiry->record->nodes);
    for (size_t i = 0; !r && i < inquiry->selection.count && !inquiry->pauser; i++) {
        view_of(&inquiry->view, inquiry->record, inquiry->selection.nodes[i]->name);
        if (inquiry->view.noted)
            inquiry->pauser = inquiry->selection.nodes[i];
    }
    return r;
}

static char *run_words(const struct job_view *view)
{
    return seconds_words(view->run_time +
                         (view->running_since ? time(NULL) - view->running_since : 0));
}

static void explain_end(const node_info_t *node)
{
    CLEANUP(desk_done) struct desk desk = {0};
    time_t now = time(NULL);

    desk_read(&desk, node, now);
    AUTO_FREE char *until = desk.until ? moment_format(desk.until, now) : NULL;
    if (!desk.alive || node_is_down(node))
        say(YELLOW, "That desktop has gone silent, so the pause may not end. Tell the admin.");
    else if (until && !desk.state && !state_is_lent(desk.report.state))
        say(NULL, "It may go on at %s, if the owner has left by then.", until);
    else
        say(NULL, "No end is set: it goes on once the owner no longer needs the machine.");
}

static void explain_pause(const struct inquiry *inquiry)
{
    const struct job_view *view = &inquiry->view;
    AUTO_FREE char *ran = run_words(view);

    say(BOLD, "Job %s is paused: %s is a desktop, and is with its owner.", inquiry->typed,
        inquiry->pauser->name);
    explain_end(inquiry->pauser);
    if (view->state == SEEN_SUSPENDED)
        say(NULL, "It keeps its %s of work, and its time limit does not run.", ran);
    else
        say(NULL, "It keeps its work, and its time limit is extended by the pause.");
    if (view->requeueable)
        say(NULL, "To restart it elsewhere instead: syield-pool move %s", inquiry->typed);
    else
        say(NULL, "It cannot be requeued. To give it up: scancel %s", inquiry->typed);
}

static void explain_running(const struct inquiry *inquiry)
{
    say(BOLD, "Job %s is running on %s, and is not paused.", inquiry->typed,
        inquiry->record->nodes);
    for (size_t i = 0; i < inquiry->selection.count; i++) {
        const node_info_t *node = inquiry->selection.nodes[i];
        struct report report;

        report_read(&report, node->comment);
        if (report_is_agents(&report, time(NULL)) && !streq(report.state, "lending"))
            say(NULL, "The desktop %s is %s, so the job may get less of it than usual.", node->name,
                report.state);
    }
}

int command_why(const struct options *options)
{
    CLEANUP(inquiry_done) struct inquiry inquiry = {options->words[0]};
    int r = inquire(&inquiry);
    const char *job = inquiry.typed;

    if (r)
        return r;
    if (inquiry.pauser)
        explain_pause(&inquiry);
    else if (inquiry.view.state == SEEN_RUNNING)
        explain_running(&inquiry);
    else if (inquiry.view.state <= SEEN_STOPPED)
        say(BOLD,
            "Job %s is suspended, but not for a desktop's owner: by an admin, by a job that "
            "preempted it, or by a signal.",
            job);
    else if (inquiry.view.state == SEEN_ENDED)
        say(BOLD, "Job %s has ended.", job);
    else
        say(BOLD, "Job %s is not paused, but waits in the queue; \"squeue -j %s\" says for what.",
            job, job);
    return EXIT_SUCCESS;
}

static int check_move(const struct inquiry *inquiry)
{
    const char *job = inquiry->typed;

    if (getuid() != 0 && getuid() != inquiry->view.uid)
        return failure("job %s is %s's, and only they can move it", job, inquiry->view.user);
    if (!inquiry->pauser)
        return failure("job %s is not paused for a desktop's owner; see \"syield-pool why %s\"",
                       job, job);
    if (!inquiry->view.requeueable)
        return failure("job %s cannot be requeued: it is interactive, or has --no-requeue", job);
    if (hostlist_has(inquiry->record->req_nodes, inquiry->pauser->name))
        return failure("job %s asked for %s by name, so it can start nowhere else", job,
                       inquiry->pauser->name);
    return EXIT_SUCCESS;
}

static void warn_of_move(const struct inquiry *inquiry)
{
    AUTO_FREE char *ran = run_words(&inquiry->view);
    struct report report;

    say(BOLD, "Moving job %s starts it again from the beginning.", inquiry->typed);
    say(NULL, "That loses up to %s of work: all that it has not saved.", ran);
    if (inquiry->record->het_job_id)
        say(NULL, "All its components start again.");
    if (find_room(inquiry->record, inquiry->pauser->name) == NO_ROOM)
        say(YELLOW, "No other node can start it now, so it would wait in the queue.");
    report_read(&report, inquiry->pauser->comment);
    if (inquiry->view.state == SEEN_SUSPENDED && !report_is_alive(&report, time(NULL)))
        say(YELLOW, "%s is silent, so the job may be held until an admin releases it.",
            inquiry->pauser->name);
}

int command_move(const struct options *options)
{
    CLEANUP(inquiry_done) struct inquiry before = {options->words[0]};
    CLEANUP(inquiry_done) struct inquiry after = {options->words[0]};
    int r = inquire(&before);

    r = r ? r : check_move(&before);
    if (r)
        return r;
    warn_of_move(&before);
    if (!(options->given & BIT(YES)) && !agreed("Move it?"))
        return failure("nothing was moved; answer y, or give --yes");

    /* The owner may have left while the question stood. */
    r = inquire(&after);
    r = r ? r : check_move(&after);
    if (r)
        return r;
    /* Whoever suspended the job lifts the hold that this leaves. */
    int error = requeue(after.record, false);
    if (error)
        return slurm_failure(error, "requeue the job");
    say(NULL, "Job %s is back in the queue. It may show as held for a moment.", after.typed);
    return EXIT_SUCCESS;
}
