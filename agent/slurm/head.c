#include "agent/slurm/head.h"

#include <inttypes.h>

#include "agent/bus/properties.h"
#include "agent/history/history.h"
#include "agent/state/config.h"
#include "common/log.h"
#include "common/slurm/protocol.h"

#define NAME "orders.json"
#define FORMAT 1

static void obey(struct head *head, struct agent *agent, json_t *orders)
{
    AUTO_FREE char *error = NULL;

    json_decref(head->orders);
    head->orders = must(orders ? json_deep_copy(orders) : json_object());
    orders_digest(orders, head->report.applied);
    agent->facts.hold_until = orders_hold(orders);
    head->refused = config_obey(agent->config, orders, &error) < 0;
    if (head->refused)
        log_warning("Not using one of the head node's settings: %s", error);
}

void head_load(struct head *head, struct agent *agent)
{
    json_auto_t *stored = store_load(agent->store, NAME, FORMAT);

    obey(head, agent, json_object_get(stored, "orders"));
    agent->sync.report = &head->report;
}

void head_done(struct head *head)
{
    json_decref(head->orders);
}

bool head_listen(struct head *head, struct agent *agent, const json_t *answer)
{
    const char *built_for = json_text(answer, "version");
    const char *slurmd = json_text(json_object_get(answer, "node"), "version");
    json_t *orders = agent->sync.orders;

    if (built_for[0])
        text_cut(head->library, sizeof head->library, built_for);
    if (slurmd[0])
        head->mismatched = !same_release(slurmd, head->library);

    if (!json_is_object(orders) || json_equal(orders, head->orders))
        return false;
    log_info("The head node has given new orders");
    obey(head, agent, orders);
    store_save(agent->store, NAME, FORMAT,
               must(json_pack("{so}", "orders", json_deep_copy(orders))));
    return true;
}

static void add_troubles(struct head *head, const struct agent *agent)
{
    json_auto_t *problems = properties_problems(agent);
    const json_t *problem = NULL;
    size_t index = 0;

    json_array_foreach (problems, index, problem) {
        const char *token = json_string_value(json_array_get(problem, 0));

        /* A report gets through only once a failure to reach Slurm is over. */
        if (!agent->sync.failures || !agent->sync.problem || !streq(token, agent->sync.problem))
            report_add_trouble(&head->report, token);
    }
    if (head->mismatched)
        report_add_trouble(&head->report, "library");
    if (head->refused || json_is_null(agent->sync.orders))
        report_add_trouble(&head->report, "orders-refused");
}

void head_report(struct head *head, const struct agent *agent)
{
    struct report *report = &head->report;
    time_t now = time(NULL);

    if (agent->phase == PHASE_RELEASING) {
        report_begin(report, &(struct decision){0}, NULL, 0, now);
        report_set_state(report, STATE_STOPPED);
    } else {
        report_begin(report, &agent->decision, agent->ledger.jobs, agent->ledger.count, now);
        add_troubles(head, agent);
    }
    report->may_sleep = agent->settings->power.may_sleep;
    if (agent->history && imaxabs(now - head->tallied) >= 10) {
        report->tally = history_tally(agent->history, clock_now());
        head->tallied = now;
    }
}
