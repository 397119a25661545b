#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/status.h"
#include "cli/words.h"
#include "common/command/output.h"

static json_t *find_job(const json_t *jobs, json_int_t id)
{
    json_t *job = NULL;
    size_t i = 0;

    json_array_foreach (jobs, i, job)
        if (json_number_at(job, "id") == id)
            return job;
    return NULL;
}

static int choose(const struct options *options, json_t *chosen)
{
    AUTO_FREE uint32_t *ids = must(calloc(options->word_count + 1, sizeof *ids));
    json_t *job = NULL;
    size_t i = 0;

    for (i = 0; i < options->word_count; i++)
        if (options_id(options->words[i], "job", &ids[i]) != EXIT_SUCCESS)
            return EXIT_USAGE;

    json_auto_t *status = status_fetch();
    const json_t *jobs = json_object_get(status, "jobs");
    if (!status)
        return EXIT_FAILURE;
    for (i = 0; i < options->word_count; i++) {
        if (!find_job(jobs, ids[i]))
            return failure("job %u is not on this machine", ids[i]);
        if (!find_job(chosen, ids[i]))
            json_array_append(chosen, find_job(jobs, ids[i]));
    }
    json_array_foreach (jobs, i, job)
        if (options->word_count == 0 && !json_flag(job, "own") &&
            !streq(json_text(job, "state"), "ending"))
            json_array_append(chosen, job);
    return EXIT_SUCCESS;
}

static void print_loss(const json_t *chosen)
{
    json_int_t seconds = 0;
    const json_t *job = NULL;
    size_t i = 0;

    say(BOLD, "Ejecting sends jobs back to the queue, to start again from the beginning.");
    print_jobs(chosen);
    putchar('\n');
    json_array_foreach (chosen, i, job) {
        json_int_t id = json_number_at(job, "id");

        if (!*json_text(job, "user"))
            say(NULL, "Slurm has not yet said how long job %lld has run.", id);
        else if (!json_flag(job, "requeueable"))
            say(NULL, "Job %lld cannot be requeued, and will stay.", id);
        else
            seconds += json_number_at(job, "run_time");
    }

    AUTO_FREE char *lost = seconds_words(seconds);
    say(NULL, "That loses up to %s of work: all that the jobs have not saved.", lost);
}

/* By number, so that a job which started while the owner read the question is left alone. */
static int eject(const json_t *chosen)
{
    size_t count = json_array_size(chosen), i = 0;
    AUTO_FREE uint32_t *ids = must(calloc(count, sizeof *ids));
    const json_t *item = NULL;

    json_array_foreach (chosen, i, item)
        ids[i] = (uint32_t)json_number_at(item, "id");

    json_auto_t *results = agent_call_with_ids("Eject", ids, count);
    const json_t *kept = json_array_get(results, 0);
    if (!results)
        return EXIT_FAILURE;
    count -= json_array_size(kept);
    if (count > 0)
        say(NULL, "Sending %zu job%s back to the queue.", count, plural(count));
    json_array_foreach (kept, i, item)
        failure("job %lld cannot be requeued, so it stays here", json_integer_value(item));
    return json_array_size(kept) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_eject(const struct options *options)
{
    json_auto_t *chosen = must(json_array());
    int r = choose(options, chosen);

    if (r != EXIT_SUCCESS)
        return r;
    if (json_array_size(chosen) == 0) {
        say(NULL, "There are no jobs of others here.");
        return EXIT_SUCCESS;
    }
    if (!(options->given & BIT(YES))) {
        print_loss(chosen);
        if (!agreed("Eject %zu job%s?", json_array_size(chosen), plural(json_array_size(chosen))))
            return failure("nothing was ejected; answer y, or give --yes");
    }
    return eject(chosen);
}
