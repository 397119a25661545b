#include "common/log.h"
#include "common/slurm/link.h"
#include "common/slurm/protocol.h"
#include "common/timer.h"
#include "pool/desktops/duty.h"

#define RESCUE_EVERY MINUTE

struct rescue {
    struct link *link;
    sd_event_source *timer;
    bool busy;
};

static void on_answer(json_t *answer, void *userdata)
{
    struct rescue *rescue = userdata;
    const json_t *outcome = NULL;
    size_t index = 0;

    json_array_foreach (json_object_get(answer, "jobs"), index, outcome)
        if (streq(json_text(outcome, "result"), result_name(RESULT_DONE)))
            log_info("Job %lld lost its desktop, and may start elsewhere",
                     json_number_at(outcome, "id"));
    if (json_object_get(answer, "problem"))
        log_warning("%s", json_text(answer, "error"));
    /* So each look reads slurm.conf anew, and nothing stays in memory between them. */
    link_reset(rescue->link);
    rescue->busy = false;
    timer_set(rescue->timer, clock_usec(CLOCK_MONOTONIC) + RESCUE_EVERY);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct rescue *rescue = userdata;

    rescue->busy = true;
    link_ask(rescue->link, must(json_pack("{sb}", "rescue", true)), 3 * MINUTE);
    return 0;
}

static void *start(const struct service *service)
{
    struct rescue *rescue = NEW(struct rescue);

    rescue->link = link_new(service->event, on_answer, rescue);
    rescue->timer = timer_new(service->event, CLOCK_MONOTONIC, on_timer, rescue);
    return rescue;
}

static void configure(void *state)
{
    struct rescue *rescue = state;

    if (!rescue->busy)
        timer_set(rescue->timer, 0);
}

static void destroy(void *state)
{
    struct rescue *rescue = state;

    link_free(rescue->link);
    sd_event_source_unref(rescue->timer);
    free(rescue);
}

const struct duty rescue_duty = {start, configure, NULL, destroy};
