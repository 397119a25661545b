#include "cli/agent.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

#include "cli/output.h"
#include "common/bus-names.h"
#include "common/explain.h"

#define READ_TIMEOUT (10 * SEC)
#define CALL_TIMEOUT (25 * SEC)
#define PASSWORD_TIMEOUT (5 * MINUTE)

#define AUTO_MESSAGE CLEANUP(sd_bus_message_unrefp)
#define AUTO_BUS CLEANUP(sd_bus_close_unrefp)

static json_t *read_basic(sd_bus_message *message, char type)
{
    union {
        const char *text;
        int32_t i32;
        uint32_t u32;
        int64_t i64;
    } value = {0};

    sd_bus_message_read_basic(message, type, &value);
    switch (type) {
    case 's':
    case 'o':
        return json_string(value.text);
    case 'b':
        return json_boolean(value.i32);
    case 'u':
        return json_integer(value.u32);
    case 'x':
    case 't':
        return json_integer(value.i64);
    default:
        return json_null();
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the bus limits the depth */
json_t *message_to_json(sd_bus_message *message)
{
    json_t *values = must(json_array());
    const char *contents = NULL;
    char type = 0;

    while (sd_bus_message_peek_type(message, &type, &contents) > 0) {
        if (!contents) {
            json_array_append_new(values, read_basic(message, type));
            continue;
        }

        bool dictionary = type == 'a' && *contents == '{';
        if (sd_bus_message_enter_container(message, type, contents) <= 0)
            break;
        json_auto_t *members = message_to_json(message);
        sd_bus_message_exit_container(message);
        if (!dictionary) {
            json_array_append(values, type == 'v' ? json_array_get(members, 0) : members);
            continue;
        }

        json_t *object = must(json_object()), *entry = NULL;
        size_t i = 0;
        json_array_foreach (members, i, entry)
            json_object_set(object, text_of(json_array_get(entry, 0)), json_array_get(entry, 1));
        json_array_append_new(values, object);
    }
    return values;
}

json_t *name_members(const json_t *structs, const char *const names[])
{
    json_t *objects = must(json_array()), *members = NULL;
    size_t index = 0;

    json_array_foreach (structs, index, members) {
        json_t *object = must(json_object());

        for (size_t i = 0; names[i]; i++)
            json_object_set(object, names[i], json_array_get(members, i));
        json_array_append_new(objects, object);
    }
    return objects;
}

sd_bus *system_bus(char **error)
{
    sd_bus *bus = NULL;
    int r = sd_bus_open_system(&bus);

    if (r < 0)
        explain(error, "cannot reach the system bus, and so not the agent: %s", strerror(-r));
    return bus;
}

static json_t *exchange(sd_bus_message *request, usec_t timeout, sd_bus_error *fault, char **error)
{
    AUTO_MESSAGE sd_bus_message *reply = NULL;

    if (sd_bus_call(NULL, request, timeout, fault, &reply) >= 0)
        return message_to_json(reply);
    if (sd_bus_error_has_names(fault, SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NAME_HAS_NO_OWNER))
        explain(error, "the agent is not running");
    else if (sd_bus_error_has_names(fault, SD_BUS_ERROR_TIMEOUT, SD_BUS_ERROR_NO_REPLY))
        explain(error, "the agent does not answer");
    else
        explain(error, "%s", fault->message ? fault->message : fault->name);
    return NULL;
}

static sd_bus_message *request_new(sd_bus *bus, const char *interface, const char *method)
{
    sd_bus_message *request = NULL;

    sd_bus_message_new_method_call(bus, &request, AGENT_BUS_NAME, AGENT_PATH, interface, method);
    return must(request);
}

static json_t *get_all(sd_bus *bus, usec_t timeout, sd_bus_error *fault, char **error)
{
    AUTO_MESSAGE sd_bus_message *request =
        request_new(bus, "org.freedesktop.DBus.Properties", "GetAll");

    sd_bus_message_append(request, "s", AGENT_INTERFACE);
    json_auto_t *results = exchange(request, timeout, fault, error);
    return json_incref(json_array_get(results, 0));
}

json_t *bus_properties(sd_bus *bus, usec_t timeout, char **error)
{
    CLEANUP(sd_bus_error_free) sd_bus_error fault = SD_BUS_ERROR_NULL;

    return get_all(bus, timeout, &fault, error);
}

static json_t *report(json_t *answer, const sd_bus_error *fault, const char *error)
{
    bool agents_words = fault->message && error && streq(error, fault->message);

    if (!answer)
        failure("%s%s", error, agents_words ? "" : "; \"syield doctor\" tells more");
    return answer;
}

json_t *agent_properties(void)
{
    CLEANUP(sd_bus_error_free) sd_bus_error fault = SD_BUS_ERROR_NULL;
    AUTO_FREE char *error = NULL;
    AUTO_BUS sd_bus *bus = system_bus(&error);
    json_t *properties = bus ? get_all(bus, READ_TIMEOUT, &fault, &error) : NULL;

    return report(properties, &fault, error);
}

/* Over ssh or on a console there is no dialog to ask for the password. This lives until we end. */
static void start_password_prompt(void)
{
    int ready[2];
    char byte = 0;

    if (!isatty(STDIN_FILENO) || pipe(ready) < 0)
        return;
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp("pkttyagent", "pkttyagent", "--fallback", "--notify-fd", text_format("%d", ready[1]),
               NULL);
        _exit(EXIT_FAILURE);
    }
    close(ready[1]);
    while (read(ready[0], &byte, 1) > 0)
        continue;
    close(ready[0]);
}

static json_t *call(sd_bus_message *request)
{
    CLEANUP(sd_bus_error_free) sd_bus_error fault = SD_BUS_ERROR_NULL;
    AUTO_FREE char *error = NULL;
    json_t *results = exchange(request, CALL_TIMEOUT, &fault, &error);

    /* Only a second try waits for a person, so that a hung agent does not hold us for minutes. */
    if (sd_bus_error_has_names(&fault, SD_BUS_ERROR_ACCESS_DENIED,
                               SD_BUS_ERROR_INTERACTIVE_AUTHORIZATION_REQUIRED)) {
        AUTO_MESSAGE sd_bus_message *again = request_new(
            sd_bus_message_get_bus(request), AGENT_INTERFACE, sd_bus_message_get_member(request));

        sd_bus_message_rewind(request, true);
        sd_bus_message_copy(again, request, true);
        sd_bus_message_set_allow_interactive_authorization(again, true);
        sd_bus_error_free(&fault);
        start_password_prompt();
        results = exchange(again, PASSWORD_TIMEOUT, &fault, &error);
    }
    return report(results, &fault, error);
}

static sd_bus *connect_or_say(void)
{
    AUTO_FREE char *error = NULL;
    sd_bus *bus = system_bus(&error);

    if (!bus)
        failure("%s", error);
    return bus;
}

json_t *agent_call(const char *method, const char *types, ...)
{
    AUTO_BUS sd_bus *bus = connect_or_say();
    va_list args;

    if (!bus)
        return NULL;
    AUTO_MESSAGE sd_bus_message *request = request_new(bus, AGENT_INTERFACE, method);
    va_start(args, types);
    int r = sd_bus_message_appendv(request, types, args);
    va_end(args);
    if (r < 0) {
        failure("that is not UTF-8 text");
        return NULL;
    }
    return call(request);
}

json_t *agent_call_with_ids(const char *method, const uint32_t *ids, size_t count)
{
    AUTO_BUS sd_bus *bus = connect_or_say();

    if (!bus)
        return NULL;
    AUTO_MESSAGE sd_bus_message *request = request_new(bus, AGENT_INTERFACE, method);
    sd_bus_message_append_array(request, 'u', ids, count * sizeof *ids);
    return call(request);
}
