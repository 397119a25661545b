#include "agent/state/journal.h"

#include <sys/param.h>
#include <systemd/sd-id128.h>

#include "common/slurm/protocol.h"
#include "common/store.h"
#include "common/util.h"

#define NAME "journal.json"
#define FORMAT 1

/* How long the sources take to speak again after a restart. */
#define SOURCES_WAKE (3 * SEC / 2)
#define LOAD_WAKES (4 * TICK)

static const char *boot_id(void)
{
    static char text[SD_ID128_STRING_MAX];
    sd_id128_t id = {0};

    sd_id128_get_boot(&id);
    return sd_id128_to_string(id, text);
}

static json_t *choices_to_json(const struct choices *choices)
{
    const struct choice *choice = &choices->choice;
    json_t *reservations = json_array();

    /* clang-format off */
    for (size_t i = 0; i < choices->count; i++) {
        const struct reservation *r = &choices->reservations[i];

        json_array_append_new(reservations, json_pack("{sI sI sI sI sb sb}",
            "id", (json_int_t)r->id, "from", (json_int_t)r->from, "until", (json_int_t)r->until,
            "by", (json_int_t)r->by, "eject", r->eject, "mine", r->mine));
    }
    return json_pack("{ss sI sI sI sb sI so sI}",
        "action", choice->made ? action_name(choice->action) : "auto",
        "since", (json_int_t)choice->since, "until", (json_int_t)choice->until,
        "by", (json_int_t)choice->by, "by_sitter", choice->by_sitter,
        "after", (json_int_t)choice->after,
        "reservations", reservations, "last_id", (json_int_t)choices->last_id);
    /* clang-format on */
}

static void choices_from_json(struct choices *choices, json_t *json)
{
    int action = action_from_name(json_text(json, "action"));
    json_t *entry = NULL;
    size_t index = 0;

    if (action >= 0)
        choices->choice = (struct choice){
            .made = true,
            .action = (enum action)action,
            .since = json_number_at(json, "since"),
            .until = json_number_at(json, "until"),
            .by = (uid_t)json_number_at(json, "by"),
            .by_sitter = json_flag(json, "by_sitter"),
            .after = (uint32_t)json_number_at(json, "after"),
        };
    choices->last_id = (uint32_t)json_number_at(json, "last_id");
    json_array_foreach (json_object_get(json, "reservations"), index, entry)
        if (choices->count < MAX_RESERVATIONS)
            choices->reservations[choices->count++] = (struct reservation){
                .id = (uint32_t)json_number_at(entry, "id"),
                .from = json_number_at(entry, "from"),
                .until = json_number_at(entry, "until"),
                .by = (uid_t)json_number_at(entry, "by"),
                .eject = json_flag(entry, "eject"),
                .mine = json_flag(entry, "mine"),
            };
}

/* While the owner is here it says only that, or each key press would be a write. */
static json_t *activity_to_json(const struct agent *agent, struct activity activity, usec_t now)
{
    bool recent = activity.last && now < activity.last + agent->settings->input.idle_after;

    if (agent->phase == PHASE_RUNNING && (activity.ongoing || recent))
        return json_true();
    return json_integer((json_int_t)(activity.ongoing ? now : activity.last));
}

static struct activity activity_from_json(const json_t *json, usec_t now)
{
    return (struct activity){
        .last = json_is_true(json) ? now : MIN(now, (usec_t)json_integer_value(json))};
}

static void on_saved(int error, void *userdata)
{
    struct agent *agent = userdata;
    bool changed = error != agent->save_error;

    agent->save_error = error;
    if (changed)
        sd_event_source_set_enabled(agent->follow_up, SD_EVENT_ONESHOT);
}

void journal_save(struct agent *agent)
{
    const struct site *site = &agent->site;
    const struct visit *visit = &agent->facts.visit;
    enum action action = agent->phase == PHASE_RELEASING ? ACTION_LEND : agent->decision.action;
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    /* clang-format off */
    json_auto_t *journal = must(json_pack("{ss so sI ss sb so so sb sb so s{ss? ss? sb sI}}",
        "boot", boot_id(), "choices", choices_to_json(&agent->facts.choices),
        "sitter", (json_int_t)owners_last_sitter(agent->owners),
        "action", action_name(action), "load", agent->facts.signs.load,
        "input", activity_to_json(agent, visit->input, now),
        "terminal", activity_to_json(agent, visit->terminal, now),
        "drained", agent->sync.may_be_ours, "booked", agent->sync.may_have_booked,
        "jobs", ledger_to_json(&agent->ledger),
        "site", "node", site->node, "spool", site->spool, "cgroups", site->cgroups,
                "kill_wait", (json_int_t)site->kill_wait));
    /* clang-format on */

    if (agent->dry_run || (!agent->save_error && json_equal(journal, agent->saved)))
        return;
    json_decref(agent->saved);
    agent->saved = json_incref(journal);
    store_save(agent->memo, NAME, FORMAT, json_copy(journal));
    store_save(agent->store, NAME, FORMAT, json_copy(journal));
    store_flush(agent->store, on_saved, agent);
}

void journal_load(struct agent *agent)
{
    json_t *memo = store_load(agent->memo, NAME, FORMAT);
    json_auto_t *journal = memo ? memo : store_load(agent->store, NAME, FORMAT);
    json_t *site = json_object_get(journal, "site");
    struct facts *facts = &agent->facts;
    bool same_boot = streq(json_text(journal, "boot"), boot_id());
    int action = action_from_name(json_text(journal, "action"));
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    if (!journal)
        return;
    choices_from_json(&facts->choices, json_object_get(journal, "choices"));
    owners_seat(agent->owners, (uid_t)json_number_at(journal, "sitter"));
    agent->sync.may_be_ours = json_flag(journal, "drained");
    agent->sync.may_have_booked = json_flag(journal, "booked");
    ledger_from_json(&agent->ledger, json_object_get(journal, "jobs"), same_boot, now);
    if (json_text(site, "node")[0])
        agent->site =
            (struct site){text_copy(json_text(site, "node")), text_copy(json_text(site, "spool")),
                          json_flag(site, "cgroups"), (usec_t)json_number_at(site, "kill_wait")};

    facts->earlier_action = action < 0 ? ACTION_LEND : (enum action)action;
    facts->earlier_until = now + (json_flag(journal, "load") ? LOAD_WAKES : SOURCES_WAKE);
    if (same_boot) {
        facts->visit.input = activity_from_json(json_object_get(journal, "input"), now);
        facts->visit.terminal = activity_from_json(json_object_get(journal, "terminal"), now);
    }
}
