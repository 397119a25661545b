#include "common/log.h"
#include "common/slurm/link.h"
#include "common/slurm/protocol.h"
#include "common/timer.h"
#include "pool/desktops/duty.h"
#include "pool/desktops/section.h"

#define ERRANDS_EVERY MINUTE
#define PATIENCE (5 * MINUTE)

struct errands {
    const struct service *service;
    struct link *link;
    sd_event_source *timer;
    bool busy;
    bool outdated; /* the open question was asked by an earlier pool.conf */
    char *logged;
};

static void on_answer(json_t *answer, void *userdata)
{
    struct errands *errands = userdata;
    const char *error = json_text(answer, "error");
    const json_t *outcome = NULL;
    size_t index = 0;

    json_array_foreach (json_object_get(answer, "jobs"), index, outcome)
        if (streq(json_text(outcome, "result"), result_name(RESULT_DONE)))
            log_info("Job %lld lost its desktop, and may start elsewhere",
                     json_number_at(outcome, "id"));
    if (text_replace(&errands->logged, error) && error[0])
        log_warning("%s", error);
    /* So each round reads slurm.conf anew, and nothing stays in memory between them. */
    link_reset(errands->link);
    errands->busy = false;
    timer_set(errands->timer, errands->outdated ? 0 : clock_usec(CLOCK_MONOTONIC) + ERRANDS_EVERY);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct errands *errands = userdata;
    AUTO_FREE char *desktops = desktops_hostlist(&errands->service->conf);

    errands->busy = true;
    errands->outdated = false;
    link_ask(errands->link,
             must(json_pack("{sb ss*}", "rescue", true, "ranks", desktops[0] ? desktops : NULL)),
             PATIENCE);
    return 0;
}

static void *start(const struct service *service)
{
    struct errands *errands = NEW(struct errands);

    errands->service = service;
    errands->link = link_new(service->event, on_answer, errands);
    errands->timer = timer_new(service->event, CLOCK_MONOTONIC, on_timer, errands);
    return errands;
}

static void configure(void *state)
{
    struct errands *errands = state;

    errands->outdated = true;
    if (!errands->busy)
        timer_set(errands->timer, 0);
}

static void destroy(void *state)
{
    struct errands *errands = state;

    link_free(errands->link);
    sd_event_source_unref(errands->timer);
    free(errands->logged);
    free(errands);
}

const struct duty errands_duty = {start, configure, NULL, destroy};
