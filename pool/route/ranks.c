#include "pool/route/ranks.h"

#include "common/log.h"
#include "common/slurm/link.h"
#include "common/timer.h"
#include "pool/site/wanted.h"

struct ranks {
    const struct service *service;
    struct link *link;
    sd_event_source *timer;
    bool asking;
    char *error;
};

static void on_answer(json_t *answer, void *userdata)
{
    struct ranks *ranks = userdata;
    const char *error = json_string_value(json_object_get(answer, "error"));

    if (text_replace(&ranks->error, error) && error)
        log_error("%s", error);
    ranks->asking = false;
    timer_set(ranks->timer, clock_usec(CLOCK_MONOTONIC) + MINUTE);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct ranks *ranks = userdata;
    AUTO_FREE char *desktops = desktops_hostlist(&ranks->service->conf);

    if (ranks->asking || !desktops[0])
        return 0;
    ranks->asking = true;
    link_reset(ranks->link);
    link_ask(ranks->link, json_pack("{ss}", "ranks", desktops), 5 * MINUTE);
    return 0;
}

static void *start(const struct service *service)
{
    struct ranks *ranks = NEW(struct ranks);

    ranks->service = service;
    ranks->link = link_new(service->event, on_answer, ranks);
    ranks->timer = timer_new(service->event, CLOCK_MONOTONIC, on_timer, ranks);
    return ranks;
}

static void configure(void *state)
{
    timer_set(((struct ranks *)state)->timer, 0);
}

static void release(void *state)
{
    struct ranks *ranks = state;

    link_free(ranks->link);
    sd_event_source_unref(ranks->timer);
    free(ranks->error);
    free(ranks);
}

const struct duty ranks_duty = {.start = start, .configure = configure, .free = release};
