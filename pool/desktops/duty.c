/* Takes turns between a survey of all the nodes, and a batch of rounds for those that need one. */
#include "pool/desktops/duty.h"

#include <sys/param.h>

#include "common/log.h"
#include "common/slurm/link.h"
#include "common/slurm/protocol.h"
#include "common/timer.h"
#include "pool/desktops/standin.h"

#define JOURNAL "desktops.json"
#define FORMAT 1
#define PATIENCE (3 * MINUTE)
/* A survey is followed by a rest this many times as long, within the bounds below. */
#define SURVEY_REST 300
#define SHORTEST_REST (5 * SEC)
#define LONGEST_REST MINUTE

struct desktops {
    const struct service *service;
    struct link *link;
    sd_event_source *timer;
    struct standin **all;
    size_t count;
    json_t *saved;
    char *logged;

    bool busy, leaving;
    bool surveyed;    /* since the last failure; no round goes to a controller that may be dead */
    usec_t survey_at; /* when the next is due, or when the one under way began */
    struct standin *asking; /* NULL during a survey */
    size_t turn;            /* of the batch */
};

static void update(struct desktops *desktops);

static void save(struct desktops *desktops)
{
    json_auto_t *nodes = must(json_object());

    for (size_t i = 0; i < desktops->count; i++) {
        json_t *entry = standin_to_json(desktops->all[i]);

        if (entry)
            json_object_set_new(nodes, desktops->all[i]->node, entry);
    }
    if (json_equal(nodes, desktops->saved))
        return;
    json_decref(desktops->saved);
    desktops->saved = json_incref(nodes);
    store_save(desktops->service->store, JOURNAL, FORMAT,
               must(json_pack("{so}", "nodes", json_deep_copy(nodes))));
}

static void ask_next(struct desktops *desktops)
{
    while (desktops->turn < desktops->count && !desktops->all[desktops->turn]->sync.round)
        desktops->turn++;
    if (desktops->turn == desktops->count) {
        desktops->busy = false;
        update(desktops);
        return;
    }
    desktops->asking = desktops->all[desktops->turn];
    link_ask(desktops->link, json_incref(desktops->asking->sync.round), PATIENCE);
}

static void on_recorded(int error, void *userdata)
{
    if (error)
        log_failure(error, "Cannot save " JOURNAL);
    ask_next(userdata);
}

static void take_survey(struct desktops *desktops, json_t *seen, struct now now)
{
    usec_t rest = (now.mono - desktops->survey_at) * SURVEY_REST;

    desktops->surveyed = seen != NULL;
    desktops->survey_at = now.mono + (seen ? MAX(SHORTEST_REST, MIN(rest, LONGEST_REST)) : SEC);
    for (size_t i = 0; seen && i < desktops->count; i++)
        standin_see(desktops->all[i], json_object_get(seen, desktops->all[i]->node), now);
    desktops->turn = desktops->count;
}

static void take_round(struct desktops *desktops, json_t *answer, usec_t now)
{
    struct sync *sync = &desktops->asking->sync;
    bool was_closed = sync->closed;

    sync_end(sync, answer, now);
    /* Jobs may have started up to the drain, or an agent has come. */
    if ((sync->closed && !was_closed) ||
        (desktops->asking->active && json_flag(answer, "superseded")))
        desktops->survey_at = 0;
}

/* Each of the batch's other rounds would wait for the controller in vain. */
static void give_up(struct desktops *desktops, const json_t *answer, usec_t now)
{
    json_auto_t *unsent = must(json_pack("{ss ss}", "problem", json_text(answer, "problem"),
                                         "error", json_text(answer, "error")));

    for (size_t i = 0; i < desktops->count; i++) {
        if (desktops->all[i]->sync.round)
            sync_end(&desktops->all[i]->sync, unsent, now);
        /* While the controller was away no agent could report. */
        if (!desktops->all[i]->active)
            desktops->all[i]->unattended_since = 0;
    }
    desktops->surveyed = false;
    desktops->survey_at = now + SHORTEST_REST;
    /* The cure may lie in a changed slurm.conf. */
    link_reset(desktops->link);
}

static void on_answer(json_t *answer, void *userdata)
{
    struct desktops *desktops = userdata;
    const char *problem = json_text(answer, "problem"), *error = json_text(answer, "error");
    struct now now = clock_now();
    bool hopeless = problem[0] && (!desktops->asking || json_flag(answer, "lost") ||
                                   streq(problem, "controller-unreachable"));

    if (desktops->asking)
        take_round(desktops, answer, now.mono);
    else
        take_survey(desktops, json_object_get(answer, "desktops"), now);
    if (hopeless)
        give_up(desktops, answer, now.mono);
    if (text_replace(&desktops->logged, error) && error[0])
        log_warning("%s", error);
    ask_next(desktops);
}

static void survey(struct desktops *desktops, usec_t now)
{
    json_t *names = json_object();

    for (size_t i = 0; i < desktops->count; i++)
        json_object_set_new(names, desktops->all[i]->node,
                            json_boolean(desktops->all[i]->ledger.count > 0));
    desktops->busy = true;
    desktops->asking = NULL;
    desktops->survey_at = now;
    link_ask(desktops->link, must(json_pack("{so}", "desktops", names)), PATIENCE);
}

static void drop_unlisted(struct desktops *desktops)
{
    size_t before = desktops->count;

    desktops->count = 0;
    for (size_t i = 0; i < before; i++)
        if (desktops->all[i]->section || !standin_is_gone(desktops->all[i]))
            desktops->all[desktops->count++] = desktops->all[i];
        else
            standin_free(desktops->all[i]);
}

static void update(struct desktops *desktops)
{
    struct now now = clock_now();
    usec_t next = desktops->survey_at;

    if (desktops->busy)
        return;
    tzset();
    drop_unlisted(desktops);
    if (desktops->count > 0 && now.mono >= desktops->survey_at) {
        survey(desktops, now.mono);
        return;
    }
    for (size_t i = 0; desktops->surveyed && i < desktops->count; i++)
        desktops->busy |= standin_begin(desktops->all[i], desktops->leaving, now, &next);
    save(desktops);
    desktops->turn = 0;
    /* Unrecorded, a suspension would be taken for an admin's after a crash. */
    if (desktops->busy)
        store_flush(desktops->service->store, on_recorded, desktops);
    timer_set(desktops->timer, desktops->count > 0 ? next : USEC_NEVER);
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    update(userdata);
    return 0;
}

static void *start(const struct service *service)
{
    struct desktops *desktops = NEW(struct desktops);
    json_auto_t *journal = store_load(service->store, JOURNAL, FORMAT);
    const char *node = NULL;
    json_t *entry = NULL;

    desktops->service = service;
    desktops->link = link_new(service->event, on_answer, desktops);
    desktops->timer = timer_new(service->event, CLOCK_MONOTONIC, on_timer, desktops);
    json_object_foreach (json_object_get(journal, "nodes"), node, entry) {
        struct standin *standin = standin_new(node);

        standin_from_json(standin, entry, clock_usec(CLOCK_MONOTONIC));
        APPEND(desktops->all, desktops->count) = standin;
    }
    return desktops;
}

static void configure(void *state)
{
    struct desktops *desktops = state;
    const struct conf *conf = &desktops->service->conf;
    json_auto_t *known = must(json_object());

    for (size_t i = 0; i < desktops->count; i++) {
        standin_configure(desktops->all[i], desktops_section_of(conf, desktops->all[i]->node));
        json_object_set_new(known, desktops->all[i]->node, json_true());
    }
    CONF_FOREACH (section, conf, &desktops_kind) {
        const struct desktops_section *values = section->values;

        STRV_FOREACH (node, values->nodes.names)
            if (!json_object_get(known, *node)) {
                struct standin *standin = standin_new(*node);

                standin_configure(standin, values);
                APPEND(desktops->all, desktops->count) = standin;
            }
    }
    if (!desktops->busy || desktops->asking)
        desktops->survey_at = 0;
    update(desktops);
}

static bool wind_down(void *state)
{
    struct desktops *desktops = state;
    bool gone = true;

    if (!desktops->leaving) {
        desktops->leaving = true;
        update(desktops);
    }
    for (size_t i = 0; i < desktops->count; i++) {
        const struct standin *standin = desktops->all[i];

        /* A last report is not worth waiting for a dead controller. */
        gone = gone &&
               (desktops->surveyed ? standin_is_gone(standin) : !sync_has_claims(&standin->sync));
    }
    return gone;
}

static void destroy(void *state)
{
    struct desktops *desktops = state;

    save(desktops);
    link_free(desktops->link);
    sd_event_source_unref(desktops->timer);
    for (size_t i = 0; i < desktops->count; i++)
        standin_free(desktops->all[i]);
    json_decref(desktops->saved);
    free(desktops->all);
    free(desktops->logged);
    free(desktops);
}

const struct duty desktops_duty = {start, configure, wind_down, destroy};
