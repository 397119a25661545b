#include "cli/agent.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

#include "common/bus-names.h"
#include "common/command/output.h"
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

/* sd_bus_call() would wait for a hung bus beyond its own timeout. */
static sd_bus *connect_by(int (*open_bus)(sd_bus **), usec_t deadline, char **error)
{
    sd_bus *bus = NULL;
    int r = open_bus(&bus);

    while (r >= 0 && sd_bus_is_ready(bus) <= 0) {
        usec_t now = clock_usec(CLOCK_MONOTONIC);

        r = now < deadline ? sd_bus_process(bus, NULL) : -ETIMEDOUT;
        if (r == 0)
            r = sd_bus_wait(bus, deadline - now);
    }
    if (r >= 0)
        return bus;
    explain(error, "the system bus cannot be reached (%s)", strerror(-r));
    return sd_bus_close_unref(bus);
}

static sd_bus_message *request_new(sd_bus *bus, const struct method *method)
{
    sd_bus_message *request = NULL;

    sd_bus_message_new_method_call(bus, &request, method->peer, method->path, method->interface,
                                   method->name);
    return must(request);
}

/* Explains a failure unless the peer has refused; its own words are then in `fault`. */
static json_t *exchange(sd_bus_message *request, usec_t timeout, sd_bus_error *fault, char **error)
{
    AUTO_MESSAGE sd_bus_message *reply = NULL;

    if (sd_bus_call(NULL, request, timeout, fault, &reply) >= 0)
        return message_to_json(reply);
    if (sd_bus_error_has_names(fault, SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NAME_HAS_NO_OWNER))
        explain(error, "the agent is not running");
    else if (sd_bus_error_has_names(fault, SD_BUS_ERROR_TIMEOUT, SD_BUS_ERROR_NO_REPLY))
        explain(error, "the agent does not answer");
    return NULL;
}

static const char *words_of(const sd_bus_error *fault)
{
    return fault->message ? fault->message : fault->name;
}

json_t *bus_ask(int (*open_bus)(sd_bus **), const struct method *method, const char *argument,
                usec_t timeout, char **error)
{
    CLEANUP(sd_bus_error_free) sd_bus_error fault = SD_BUS_ERROR_NULL;
    usec_t deadline = clock_usec(CLOCK_MONOTONIC) + timeout;
    AUTO_BUS sd_bus *bus = connect_by(open_bus, deadline, error);

    if (!bus)
        return NULL;
    AUTO_MESSAGE sd_bus_message *request = request_new(bus, method);
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    sd_bus_message_append(request, "s", argument);
    json_t *results = exchange(request, now < deadline ? deadline - now : 1, &fault, error);
    if (!results && error && !*error)
        explain(error, "%s", words_of(&fault));
    return results;
}

json_t *agent_read(usec_t timeout, char **error)
{
    static const struct method get_all = {AGENT_BUS_NAME, AGENT_PATH,
                                          "org.freedesktop.DBus.Properties", "GetAll"};
    json_auto_t *results = bus_ask(sd_bus_open_system, &get_all, AGENT_INTERFACE, timeout, error);

    return json_incref(json_array_get(results, 0));
}

static void say_unreachable(const char *error)
{
    failure("%s; \"syield doctor\" tells more", error);
}

json_t *agent_properties(void)
{
    AUTO_FREE char *error = NULL;
    json_t *properties = agent_read(READ_TIMEOUT, &error);

    if (!properties)
        say_unreachable(error);
    return properties;
}

static sd_bus_message *agent_request(sd_bus *bus, const char *name)
{
    return request_new(bus, &(struct method){AGENT_BUS_NAME, AGENT_PATH, AGENT_INTERFACE, name});
}

/* Over ssh or on a console no dialog would ask for the password. The prompt lives until we end. */
static void start_password_prompt(void)
{
    int ready[2];
    char byte = 0;

    if (!isatty(STDIN_FILENO) || pipe(ready) < 0)
        return;
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp("pkttyagent", "pkttyagent", "--notify-fd", text_format("%d", ready[1]), NULL);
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
        AUTO_MESSAGE sd_bus_message *again =
            agent_request(sd_bus_message_get_bus(request), sd_bus_message_get_member(request));

        sd_bus_message_rewind(request, true);
        sd_bus_message_copy(again, request, true);
        sd_bus_message_set_allow_interactive_authorization(again, true);
        sd_bus_error_free(&fault);
        start_password_prompt();
        results = exchange(again, PASSWORD_TIMEOUT, &fault, &error);
    }
    if (error)
        say_unreachable(error);
    else if (!results)
        failure("%s", words_of(&fault));
    return results;
}

static sd_bus *connect_or_say(void)
{
    AUTO_FREE char *error = NULL;
    sd_bus *bus =
        connect_by(sd_bus_open_system, clock_usec(CLOCK_MONOTONIC) + READ_TIMEOUT, &error);

    if (!bus)
        say_unreachable(error);
    return bus;
}

json_t *agent_call(const char *method, const char *types, ...)
{
    AUTO_BUS sd_bus *bus = connect_or_say();
    va_list args;

    if (!bus)
        return NULL;
    AUTO_MESSAGE sd_bus_message *request = agent_request(bus, method);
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
    AUTO_MESSAGE sd_bus_message *request = agent_request(bus, method);
    sd_bus_message_append_array(request, 'u', ids, count * sizeof *ids);
    return call(request);
}
