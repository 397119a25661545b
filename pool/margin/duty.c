#include "pool/margin/duty.h"

#include "common/log.h"
#include "common/slurm/link.h"
#include "common/slurm/protocol.h"
#include "common/timer.h"
#include "pool/desktops/section.h"
#include "pool/margin/plan.h"

#define FILE_NAME "margins.json"
#define FORMAT 1
/* Finding out that a node must stay up loads the whole queue. */
#define KEEP_SECONDS 600

struct keeper {
    const struct service *service;
    struct link *link;
    sd_event_source *timer;
    bool asking;
    char *error;

    char *partitions[MAX_MARGINS];
    struct margin margins[MAX_MARGINS];
    size_t count;
    json_t *desktops;  /* a set of names */
    json_t *kept;      /* {NODE: the time until which it is not to be powered down} */
    json_t *forecasts; /* by partition */
};

static void ask(struct keeper *keeper, json_t *request)
{
    keeper->asking = true;
    json_object_set(request, "desktops", keeper->desktops);
    link_ask(keeper->link, json_pack("{so}", "power", request), MINUTE);
}

static struct margin_node read_node(const struct keeper *keeper, const json_t *json, time_t now)
{
    const char *name = json_text(json, "name");
    struct margin_node node = {
        .name = name,
        .standing = (enum standing)json_number_at(json, "standing"),
        .may_sleep = json_flag(json, "may_sleep") && json_number_at(keeper->kept, name) <= now,
        .weight = (uint32_t)json_number_at(json, "weight"),
        .last_busy = (time_t)json_number_at(json, "last_busy"),
    };

    for (size_t i = 0; i < keeper->count; i++)
        if (list_has(json_text(json, "partitions"), keeper->partitions[i]))
            node.margins |= UINT64_C(1) << i;
    return node;
}

static void save_forecasts(struct keeper *keeper)
{
    bool changed = false;

    for (size_t i = 0; i < keeper->count; i++) {
        struct margin *margin = &keeper->margins[i];

        if (margin->learnt)
            json_object_set_new(keeper->forecasts, keeper->partitions[i],
                                forecast_to_json(&margin->forecast));
        changed = changed || margin->learnt;
        margin->learnt = false;
    }
    if (changed)
        store_save(keeper->service->store, FILE_NAME, FORMAT,
                   json_pack("{so}", "bursts", json_deep_copy(keeper->forecasts)));
}

static void plan_and_order(struct keeper *keeper, const json_t *survey, time_t now)
{
    size_t count = json_array_size(survey);
    AUTO_FREE struct margin_node *nodes = must(calloc(count + 1, sizeof *nodes));
    json_auto_t *wake = json_object();
    json_auto_t *sleep = json_object();

    for (size_t i = 0; i < count; i++)
        nodes[i] = read_node(keeper, json_array_get(survey, i), now);
    margins_plan(keeper->margins, keeper->count, nodes, count, now);
    save_forecasts(keeper);
    for (size_t i = 0; i < count; i++)
        if (nodes[i].order != ORDER_NONE)
            json_object_set(nodes[i].order == ORDER_WAKE ? wake : sleep, nodes[i].name,
                            json_true());
    if (json_object_size(wake) + json_object_size(sleep) > 0)
        ask(keeper, json_pack("{sO sO}", "wake", wake, "sleep", sleep));
}

static void on_answer(json_t *answer, void *userdata)
{
    struct keeper *keeper = userdata;
    const char *error = json_string_value(json_object_get(answer, "error"));
    const json_t *survey = json_object_get(answer, "power"), *name = NULL;
    struct now now = clock_now();
    size_t index = 0;

    keeper->asking = false;
    timer_set(keeper->timer, next_tick(now.mono));
    if (error && text_replace(&keeper->error, error))
        log_error("%s", error);
    if (json_object_get(answer, "woken"))
        log_info("Waking %s", json_text(answer, "woken"));
    if (json_object_get(answer, "sent_down"))
        log_info("Powering down %s", json_text(answer, "sent_down"));
    json_array_foreach (json_object_get(answer, "kept"), index, name)
        json_object_set_new(keeper->kept, json_string_value(name),
                            json_integer(now.wall + KEEP_SECONDS));
    if (survey)
        plan_and_order(keeper, survey, now.wall);
    else if (!error)
        text_replace(&keeper->error, NULL);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct keeper *keeper = userdata;

    if (keeper->count > 0 && !keeper->asking)
        ask(keeper, json_object());
    return 0;
}

static void *start(const struct service *service)
{
    struct keeper *keeper = NEW(struct keeper);
    json_auto_t *stored = store_load(service->store, FILE_NAME, FORMAT);

    keeper->service = service;
    keeper->link = link_new(service->event, on_answer, keeper);
    keeper->timer = timer_new(service->event, CLOCK_MONOTONIC, on_timer, keeper);
    keeper->desktops = json_object();
    keeper->kept = json_object();
    keeper->forecasts = json_object();
    json_object_update(keeper->forecasts, json_object_get(stored, "bursts"));
    return keeper;
}

static void forget_margins(struct keeper *keeper)
{
    for (; keeper->count > 0; keeper->count--) {
        margin_done(&keeper->margins[keeper->count - 1]);
        free(keeper->partitions[keeper->count - 1]);
    }
}

static void configure(void *state)
{
    struct keeper *keeper = state;
    const struct conf *conf = &keeper->service->conf;

    forget_margins(keeper);
    CONF_FOREACH (section, conf, &margin_kind) {
        struct margin *margin = &keeper->margins[keeper->count];

        *margin = (struct margin){*(const struct margin_section *)section->values};
        forecast_from_json(&margin->forecast, json_object_get(keeper->forecasts, section->label));
        keeper->partitions[keeper->count++] = text_copy(section->label);
    }
    json_object_clear(keeper->desktops);
    CONF_FOREACH (section, conf, &desktops_kind)
        STRV_FOREACH (node, ((const struct desktops_section *)section->values)->nodes.names)
            json_object_set(keeper->desktops, *node, json_true());
    timer_set(keeper->timer, 0);
}

static void release(void *state)
{
    struct keeper *keeper = state;

    forget_margins(keeper);
    link_free(keeper->link);
    sd_event_source_unref(keeper->timer);
    json_decref(keeper->desktops);
    json_decref(keeper->kept);
    json_decref(keeper->forecasts);
    free(keeper->error);
    free(keeper);
}

const struct duty margin_duty = {.start = start, .configure = configure, .free = release};
