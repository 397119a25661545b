#include "agent/bus/gate.h"

#include <sys/queue.h>

#include "agent/bus/methods.h"
#include "agent/jobs/process.h"
#include "agent/presence/presence.h"
#include "common/util.h"

/* Calls that wait for a verdict: of one connection, of one user at either authority, and in all. */
#define MAX_PER_SENDER 32
#define MAX_AT_DATABASE 32
#define MAX_AT_POLKIT 4
#define MAX_WAITING 2048
#define PASSWORD_PATIENCE (5 * MINUTE)

static const struct rule {
    const char *method;
    method_handler handler;
    const char *polkit; /* lets others call it; NULL: desktop logins may, and no others */
} rules[] = {
    {"Report", method_report, NULL},
    {"GetDoorbell", method_get_doorbell, NULL},
    {"Pause", method_choose, "org.slurmyield.choose"},
    {"Drain", method_choose, "org.slurmyield.choose"},
    {"Share", method_choose, "org.slurmyield.choose"},
    {"Lend", method_choose, "org.slurmyield.choose"},
    {"Auto", method_auto, "org.slurmyield.choose"},
    {"Reserve", method_reserve, "org.slurmyield.choose"},
    {"CancelReservation", method_cancel_reservation, "org.slurmyield.choose"},
    {"Eject", method_eject, "org.slurmyield.eject"},
    {"Set", method_set, "org.slurmyield.configure"},
    {"Unset", method_set, "org.slurmyield.configure"},
    {"GetHistory", method_get_history, "org.slurmyield.read-history"},
};

enum stage {
    AT_BUS,
    AT_DATABASE,
    AT_POLKIT,
};

struct visitor {
    TAILQ_ENTRY(visitor) link;
    struct gate *gate;
    const struct rule *rule;
    struct call call;
    sd_bus_slot *question;
    enum stage stage;
};

struct gate {
    struct agent *agent;
    TAILQ_HEAD(, visitor) waiting;
};

static void dismiss(struct visitor *visitor)
{
    TAILQ_REMOVE(&visitor->gate->waiting, visitor, link);
    sd_bus_slot_unref(visitor->question);
    sd_bus_message_unref(visitor->call.message);
    free(visitor);
}

static int refuse(struct visitor *visitor, const char *name, const char *why)
{
    sd_bus_reply_method_errorf(visitor->call.message, name, "%s", why);
    dismiss(visitor);
    return 0;
}

static int admit(struct visitor *visitor)
{
    CLEANUP(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    int r = visitor->rule->handler(&visitor->call, &error);

    if (r < 0)
        sd_bus_reply_method_errno(visitor->call.message, r, &error);
    dismiss(visitor);
    return 0;
}

/* False if so many of that user's calls are at that stage already. */
static bool move_on(struct visitor *visitor, enum stage stage, unsigned limit)
{
    const struct visitor *other = NULL;
    unsigned count = 0;

    TAILQ_FOREACH (other, &visitor->gate->waiting, link)
        count += other->stage == stage && other->call.uid == visitor->call.uid;
    visitor->stage = stage;
    return count < limit;
}

static int on_polkit(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    int authorized = false;

    if (!sd_bus_message_is_method_error(reply, NULL) &&
        sd_bus_message_enter_container(reply, 'r', "bba{ss}") > 0 &&
        sd_bus_message_read(reply, "b", &authorized) > 0 && authorized)
        return admit(userdata);
    return refuse(userdata, SD_BUS_ERROR_ACCESS_DENIED,
                  "Only this machine's owner may do that, or someone whom polkit allows");
}

static int ask_polkit(struct visitor *visitor)
{
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *question = NULL;
    sd_bus_message *call = visitor->call.message;
    sd_bus *bus = sd_bus_message_get_bus(call);
    uint32_t interactive = sd_bus_message_get_allow_interactive_authorization(call) > 0;

    if (!move_on(visitor, AT_POLKIT, MAX_AT_POLKIT))
        return refuse(visitor, SD_BUS_ERROR_LIMITS_EXCEEDED,
                      "Too many of your calls wait for polkit");

    visitor->question = sd_bus_slot_unref(visitor->question);
    if (sd_bus_message_new_method_call(
            bus, &question, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
            "org.freedesktop.PolicyKit1.Authority", "CheckAuthorization") < 0 ||
        sd_bus_message_append(question, "(sa{sv})sa{ss}us", "system-bus-name", 1, "name", "s",
                              sd_bus_message_get_sender(call), visitor->rule->polkit, 0,
                              interactive, "") < 0 ||
        sd_bus_call_async(bus, &visitor->question, question, on_polkit, visitor,
                          PASSWORD_PATIENCE) < 0)
        return refuse(visitor, SD_BUS_ERROR_ACCESS_DENIED, "Cannot ask polkit");
    return 0;
}

static bool read_credentials(sd_bus_message *reply, struct call *call)
{
    const char *key = NULL;

    call->uid = NO_USER;
    if (sd_bus_message_is_method_error(reply, NULL) ||
        sd_bus_message_enter_container(reply, 'a', "{sv}") <= 0)
        return false;
    while (sd_bus_message_enter_container(reply, 'e', "sv") > 0 &&
           sd_bus_message_read(reply, "s", &key) > 0) {
        if (streq(key, "UnixUserID"))
            sd_bus_message_read(reply, "v", "u", &call->uid);
        else if (streq(key, "ProcessID"))
            sd_bus_message_read(reply, "v", "u", &call->pid);
        else
            sd_bus_message_skip(reply, "v");
        sd_bus_message_exit_container(reply);
    }
    return call->uid != NO_USER && call->pid > 0;
}

static bool is_root(uid_t uid)
{
    return uid == 0 || uid == geteuid();
}

static bool is_welcome(const struct visitor *visitor)
{
    const struct call *call = &visitor->call;

    return is_root(call->uid) || owners_include(call->agent->owners, call->uid) ||
           (!visitor->rule->polkit &&
            presence_is_desktop_login(call->agent->presence, call->uid, call->pid));
}

static int judge(struct visitor *visitor, bool welcome)
{
    struct call *call = &visitor->call;

    if (call->agent->phase != PHASE_RUNNING)
        return refuse(visitor, SD_BUS_ERROR_FAILED, "The agent is stopping");
    if (welcome) {
        call->by_sitter = !is_root(call->uid) && !owners_are_named(call->agent->owners);
        return admit(visitor);
    }
    if (visitor->rule->polkit)
        return ask_polkit(visitor);
    return refuse(visitor, SD_BUS_ERROR_ACCESS_DENIED,
                  "Only a desktop login or this machine's owner may report presence");
}

static int on_credentials(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct visitor *visitor = userdata;
    struct call *call = &visitor->call;
    struct agent *agent = call->agent;

    if (!read_credentials(reply, call))
        return refuse(visitor, SD_BUS_ERROR_ACCESS_DENIED, "The bus does not say who you are");
    if (process_in_job(call->pid))
        return refuse(visitor, SD_BUS_ERROR_ACCESS_DENIED,
                      "A cluster job may not act for this machine's owner");

    bool welcome = is_welcome(visitor);
    if (welcome || !owners_are_named(agent->owners))
        return judge(visitor, welcome);
    owners_check_again(agent->owners, call->uid);
    if (!move_on(visitor, AT_DATABASE, MAX_AT_DATABASE))
        return refuse(visitor, SD_BUS_ERROR_LIMITS_EXCEEDED,
                      "Too many of your calls wait for the user database");
    return 0;
}

void gate_review(struct gate *gate)
{
    for (struct visitor *visitor = TAILQ_FIRST(&gate->waiting), *next = NULL; visitor;
         visitor = next) {
        next = TAILQ_NEXT(visitor, link);
        if (visitor->stage == AT_DATABASE &&
            !owners_are_checking(gate->agent->owners, visitor->call.uid))
            judge(visitor, is_welcome(visitor));
    }
}

static const struct rule *rule_for(sd_bus_message *message)
{
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (streq(rules[i].method, sd_bus_message_get_member(message)))
            return &rules[i];
    return NULL;
}

int gate_call(struct gate *gate, sd_bus_message *message, sd_bus_error *error)
{
    const struct rule *rule = rule_for(message);
    const char *sender = sd_bus_message_get_sender(message);
    struct call call = {.agent = gate->agent, .message = message};
    struct visitor *visitor = NULL;
    unsigned theirs = 0;
    unsigned all = 0;

    if (!rule || !sender)
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED, "Nobody may call that");
    TAILQ_FOREACH (visitor, &gate->waiting, link) {
        theirs += streq(sd_bus_message_get_sender(visitor->call.message), sender);
        all++;
    }
    /* The hand-back: a reporter that has passed once is not asked again. */
    if (!rule->polkit && theirs == 0 && presence_has_reporter(gate->agent->presence, sender))
        return rule->handler(&call, error);
    if (theirs >= MAX_PER_SENDER || all >= MAX_WAITING)
        return sd_bus_error_set(error, SD_BUS_ERROR_LIMITS_EXCEEDED, "Too many calls at once");

    visitor = NEW(struct visitor);
    *visitor = (struct visitor){.gate = gate, .rule = rule, .call = call};
    sd_bus_message_ref(message);
    TAILQ_INSERT_TAIL(&gate->waiting, visitor, link);
    int r = sd_bus_call_method_async(sd_bus_message_get_bus(message), &visitor->question,
                                     "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                     "org.freedesktop.DBus", "GetConnectionCredentials",
                                     on_credentials, visitor, "s", sender);
    if (r < 0)
        dismiss(visitor);
    return r < 0 ? r : 1;
}

struct gate *gate_new(struct agent *agent)
{
    struct gate *gate = NEW(struct gate);

    gate->agent = agent;
    TAILQ_INIT(&gate->waiting);
    return gate;
}

void gate_free(struct gate *gate)
{
    for (struct visitor *visitor = TAILQ_FIRST(&gate->waiting), *next = NULL; visitor;
         visitor = next) {
        next = TAILQ_NEXT(visitor, link);
        dismiss(visitor);
    }
    free(gate);
}
