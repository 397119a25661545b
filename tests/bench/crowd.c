/* bench-crowd COUNT QUEUED: plays the agents of the nodes sim1 to simCOUNT, each with one job, on
 * their own decide(), plan(), rounds and link. It first queues QUEUED jobs that cannot start.
 *
 * It prints "ready" when all have been seen. For each line "OWNERS SECONDS" on its input, so many
 * owners arrive at random within that time, and it prints "paused" once their jobs are suspended.
 */
#include <sys/param.h>

#include "common/slurm/child/child.h"
#include "common/slurm/link.h"
#include "common/slurm/sync.h"
#include "common/timer.h"

#define LANES 16

struct player {
    char *node;
    struct ledger ledger;
    struct sync sync;
    struct report report;
    usec_t arrival, due;
};

static struct lane {
    struct link *link;
    struct player *player;
} lanes[LANES];

static struct player *players;
static size_t count;
static sd_event_source *timer;
static const char *awaited = "ready";

static void check(bool ok, const char *what)
{
    if (ok)
        return;
    (void)fprintf(stderr, "Cannot %s: %s\n", what, slurm_strerror(errno));
    exit(EXIT_FAILURE);
}

static job_desc_msg_t job_in(char *partition)
{
    static char *environment[] = {"A=1"};
    job_desc_msg_t job;

    slurm_init_job_desc_msg(&job);
    job.name = "bench";
    job.partition = partition;
    job.user_id = getuid();
    job.group_id = getgid();
    job.work_dir = "/";
    job.environment = environment;
    job.env_size = 1;
    job.min_nodes = 1;
    return job;
}

/* An allocation needs no slurmd to start. */
static uint32_t allocate(char *node)
{
    resource_allocation_response_msg_t *response = NULL;
    job_desc_msg_t job = job_in("sim");

    job.req_nodes = node;
    job.immediate = true;
    check(slurm_allocate_resources(&job, &response) == 0, "allocate a node");
#if SINCE_SLURM(25, 11)
    uint32_t id = response->step_id.job_id;
#else
    uint32_t id = response->job_id;
#endif
    slurm_free_resource_allocation_response_msg(response);
    return id;
}

static void enqueue(void)
{
    submit_response_msg_t *response = NULL;
    job_desc_msg_t job = job_in("sim");

    job.script = "#!/bin/sh\n";
    check(slurm_submit_batch_job(&job, &response) == 0, "queue a job");
    slurm_free_submit_response_response_msg(response);
}

static json_t *next_round(struct player *player, struct now now)
{
    static const struct settings settings = {.input.action = ACTION_PAUSE};
    static const struct bookings bookings = {.next = TIME_NEVER};
    static struct facts facts;
    struct job *job = player->ledger.jobs;

    facts.visit.input.ongoing = now.mono >= player->arrival;
    struct situation situation = {decide(&facts, &settings, now), USEC_NEVER, .now = now.mono};
    if (facts.visit.input.ongoing && !job->paused_since)
        job->paused_since = now.mono;
    struct plan wanted = plan(&situation, job, 1);
    report_begin(&player->report, &situation.decision, job, 1, now.wall);
    player->due = MIN(wanted.next, job->paused_since ? USEC_NEVER : player->arrival);
    return sync_begin(&player->sync, player->node, &wanted, &bookings, now.mono, &player->due);
}

static void play(void)
{
    struct now now = clock_now();
    struct lane *lane = lanes;
    usec_t next = USEC_NEVER;
    bool done = true;

    for (struct player *player = players; player < players + count; player++) {
        while (lane < lanes + LANES && lane->player)
            lane++;
        if (lane < lanes + LANES && !player->sync.round && now.mono >= player->due &&
            next_round(player, now)) {
            lane->player = player;
            link_ask(lane->link, json_incref(player->sync.round), MINUTE);
        }
        if (!player->sync.round && player->due > now.mono)
            next = MIN(next, player->due);
        done = done && player->sync.known &&
               (player->arrival == USEC_NEVER || job_suspended_by_us(player->ledger.jobs));
    }
    timer_set(timer, next);
    if (done && awaited) {
        check(puts(awaited) >= 0 && fflush(stdout) == 0, "write");
        awaited = NULL;
    }
}

static void on_answer(json_t *answer, void *userdata)
{
    struct lane *lane = userdata;

    sync_end(&lane->player->sync, answer, clock_usec(CLOCK_MONOTONIC));
    if (lane->player->sync.error)
        (void)fprintf(stderr, "%s: %s\n", lane->player->node, lane->player->sync.error);
    lane->player->due = 0;
    lane->player = NULL;
    play();
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    play();
    return 0;
}

static int on_input(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    char line[64], *rest = NULL;

    if (!fgets(line, sizeof line, stdin))
        return sd_event_exit(sd_event_source_get_event(source), 0);

    size_t owners = strtoul(line, &rest, 10);
    double span = strtod(rest, NULL) * SEC;
    for (size_t i = 0; i < MIN(owners, count); i++) {
        players[i].arrival = clock_usec(CLOCK_MONOTONIC) + (usec_t)(drand48() * span);
        players[i].due = 0;
    }
    awaited = "paused";
    play();
    return 0;
}

int main(int argc, char **argv)
{
    sd_event *event = NULL;

    check(argc == 3 && start_slurm() && sd_event_new(&event) >= 0, "start");
    count = strtoul(argv[1], NULL, 10);
    players = must(calloc(count, sizeof *players));
    for (struct player *player = players; player < players + count; player++) {
        player->node = text_format("sim%td", player - players + 1);
        player->sync = (struct sync){&player->ledger, AGENT_REASON, .report = &player->report};
        player->arrival = USEC_NEVER;
        tally_add(&player->report.tally, day_number(time(NULL)), 0);
        ledger_get(&player->ledger, allocate(player->node))->here = true;
    }
    for (size_t left = strtoul(argv[2], NULL, 10); left > 0; left--)
        enqueue();

    for (struct lane *lane = lanes; lane < lanes + LANES; lane++)
        lane->link = link_new(event, on_answer, lane);
    timer = timer_new(event, CLOCK_MONOTONIC, on_timer, NULL);
    sd_event_add_io(event, NULL, STDIN_FILENO, EPOLLIN, on_input, NULL);
    play();
    return sd_event_loop(event) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
