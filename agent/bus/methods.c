#include "agent/bus/methods.h"

#include <ctype.h>
#include <errno.h>
#include <sys/param.h>

#include "agent/bus/server.h"
#include "agent/history/history.h"
#include "agent/presence/presence.h"
#include "agent/state/config.h"
#include "agent/state/journal.h"
#include "common/log.h"

#define FURTHEST ((time_t)366 * 24 * 3600)

#define invalid(error, ...) sd_bus_error_setf(error, SD_BUS_ERROR_INVALID_ARGS, __VA_ARGS__)
#define AUTO_MESSAGE CLEANUP(sd_bus_message_unrefp)

struct answer {
    sd_bus_message *call, *reply;
};

static void on_saved(int error, void *userdata)
{
    AUTO_FREE struct answer *answer = userdata;

    if (error)
        sd_bus_reply_method_errorf(answer->call, SD_BUS_ERROR_IO_ERROR,
                                   "This is in force, but a restart would forget it: %s",
                                   strerror(-error));
    else if (sd_bus_message_get_expect_reply(answer->call))
        sd_bus_send(NULL, answer->reply, NULL);
    sd_bus_message_unref(answer->call);
    sd_bus_message_unref(answer->reply);
}

/* Puts a change in force at once, and answers when it is on the disk. */
static int commit(const struct call *call, sd_bus_message *reply)
{
    struct agent *agent = call->agent;
    struct answer answer = {.reply = sd_bus_message_ref(reply)};

    agent->calendar_changed = true;
    agent_update(agent);
    journal_save(agent);
    log_info("%s, by user %u", sd_bus_message_get_member(call->message), call->uid);
    server_publish(agent->server, clock_now());

    int r = reply ? 0 : sd_bus_message_new_method_return(call->message, &answer.reply);
    if (r < 0)
        return r;
    answer.call = sd_bus_message_ref(call->message);
    store_flush(agent->store, on_saved, memcpy(NEW(struct answer), &answer, sizeof answer));
    return 1;
}

static int check_end(time_t until, time_t now, sd_bus_error *error)
{
    if (until <= now)
        return invalid(error, "The end is in the past");
    if (until > now + FURTHEST)
        return invalid(error, "The end is more than a year away");
    return 0;
}

int method_choose(const struct call *call, sd_bus_error *error)
{
    AUTO_FREE char *name = text_copy(sd_bus_message_get_member(call->message));
    struct choice choice = {
        .since = clock_now().wall, .by = call->uid, .by_sitter = call->by_sitter};
    int64_t until = 0;

    int r = sd_bus_message_read(call->message, "x", &until);
    if (r >= 0 && until != 0)
        r = check_end(until, choice.since, error);
    if (r < 0)
        return r;

    name[0] = (char)tolower(name[0]);
    choice.action = (enum action)action_from_name(name);
    choice.until = until;
    choice.until = until ? choice_end(&choice) : 0;
    choices_make(&call->agent->facts.choices, choice);
    return commit(call, NULL);
}

int method_auto(const struct call *call, sd_bus_error *error)
{
    choices_auto(&call->agent->facts.choices, clock_now().wall);
    return commit(call, NULL);
}

int method_reserve(const struct call *call, sd_bus_error *error)
{
    AUTO_MESSAGE sd_bus_message *reply = NULL;
    time_t now = clock_now().wall;
    int64_t from = 0;
    int64_t until = 0;
    int eject = false;
    int mine = false;

    int r = sd_bus_message_read(call->message, "xxbb", &from, &until, &eject, &mine);
    r = r < 0 ? r : check_end(until, now, error);
    if (r < 0)
        return r;
    from = MAX(from, now);
    if (until <= from)
        return invalid(error, "The end is not after the start");
    if (call->by_sitter && until - from > SITTER_LIMIT)
        return invalid(error, "A reservation lasts 7 days at most, unless you are in node.owners");

    uint32_t id =
        choices_reserve(&call->agent->facts.choices,
                        (struct reservation){0, from, until, eject, mine, call->uid}, now);
    if (id == 0)
        return sd_bus_error_setf(error, SD_BUS_ERROR_LIMITS_EXCEEDED,
                                 "There are %d reservations already", MAX_RESERVATIONS);
    r = sd_bus_message_new_method_return(call->message, &reply);
    r = r < 0 ? r : sd_bus_message_append(reply, "u", id);
    return r < 0 ? r : commit(call, reply);
}

int method_cancel_reservation(const struct call *call, sd_bus_error *error)
{
    uint32_t id = 0;
    int r = sd_bus_message_read(call->message, "u", &id);

    if (r >= 0 && !choices_cancel(&call->agent->facts.choices, id))
        return invalid(error, "There is no reservation %u", id);
    return r < 0 ? r : commit(call, NULL);
}

static bool is_listed(uint32_t id, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

int method_eject(const struct call *call, sd_bus_error *error)
{
    AUTO_MESSAGE sd_bus_message *reply = NULL;
    AUTO_FREE uint32_t *kept = NULL;
    struct ledger *ledger = &call->agent->ledger;
    const uint32_t *ids = NULL;
    size_t count = 0;
    size_t kept_count = 0;

    int r = sd_bus_message_read_array(call->message, 'u', (const void **)&ids, &count);
    if (r < 0)
        return r;
    count /= sizeof *ids;
    for (size_t i = 0; i < count; i++) {
        const struct job *job = ledger_find(ledger, ids[i]);

        if (!job || !job->here)
            return invalid(error, "Job %u is not on this machine", ids[i]);
    }

    for (struct job *job = ledger->jobs; job < ledger->jobs + ledger->count; job++) {
        if (!job->here || job_is_over(job) || (count ? !is_listed(job->id, ids, count) : job->own))
            continue;
        job->eject = CAUSE_OWNER;
        if (job->view.state != SEEN_NOTHING && !job_can_leave(job))
            APPEND(kept, kept_count) = job->id;
    }
    r = sd_bus_message_new_method_return(call->message, &reply);
    r = r < 0 ? r : sd_bus_message_append_array(reply, 'u', kept, kept_count * sizeof *kept);
    return r < 0 ? r : commit(call, reply);
}

int method_set(const struct call *call, sd_bus_error *error)
{
    AUTO_FREE char *why = NULL;
    const char *key = NULL;
    const char *value = NULL;

    int r = sd_bus_message_read(call->message, sd_bus_message_get_signature(call->message, true),
                                &key, &value);
    if (r < 0)
        return r;
    if (config_set(call->agent->config, key, value, &why) < 0) {
        AUTO_FREE char *clean = text_clean(why);
        return invalid(error, "%s", clean);
    }
    agent_reconfigure(call->agent);
    return commit(call, NULL);
}

int method_get_history(const struct call *call, sd_bus_error *error)
{
    AUTO_MESSAGE sd_bus_message *reply = NULL;
    int64_t since = 0;

    int r = sd_bus_message_read(call->message, "x", &since);
    r = r < 0 ? r : sd_bus_message_new_method_return(call->message, &reply);
    r = r < 0 ? r : history_append(call->agent->history, reply, since, clock_now());
    return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

int method_report(const struct call *call, sd_bus_error *error)
{
    struct presence *presence = call->agent->presence;
    const char *sender = sd_bus_message_get_sender(call->message);
    int active = false;
    uint64_t idle = 0;
    int screen_held = false;

    int r = sd_bus_message_read(call->message, "btb", &active, &idle, &screen_held);
    if (r >= 0 && !presence_has_reporter(presence, sender))
        r = presence_add_reporter(presence, sender, call->uid, call->pid);
    if (r == -EUSERS)
        return sd_bus_error_set(error, SD_BUS_ERROR_LIMITS_EXCEEDED, "You have too many reporters");
    if (r < 0)
        return r;
    presence_report(presence, sender, active, idle, screen_held);
    r = sd_bus_reply_method_return(call->message, "");
    return r < 0 ? r : 1;
}

int method_get_doorbell(const struct call *call, sd_bus_error *error)
{
    AUTO_CLOSE int doorbell =
        presence_make_doorbell(call->agent->presence, sd_bus_message_get_sender(call->message));

    if (doorbell == -ENOENT)
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED, "Call Report first");
    int r = doorbell < 0 ? doorbell : sd_bus_reply_method_return(call->message, "h", doorbell);
    return r < 0 ? r : 1;
}
