/* The agent as seen over the bus. Its answers come as JSON: a struct is an array, and a dictionary
 * an object. */
#pragma once

#include <jansson.h>
#include <systemd/sd-bus.h>

#include "common/slurm/protocol.h"
#include "common/time/clock.h"

struct method {
    const char *peer, *path, *interface, *name;
};

/* Both give NULL if they fail, and then say in *error what that means for reaching the agent. The
 * first gives the results of any method that takes one string; the second, the agent's properties.
 */
json_t *bus_ask(int (*open_bus)(sd_bus **), const struct method *method, const char *argument,
                usec_t timeout, char **error);
json_t *agent_read(usec_t timeout, char **error);
/* What is left of a message, as an array. */
json_t *message_to_json(sd_bus_message *message);

/* These give NULL, and have said why, if they fail. */
json_t *agent_properties(void);
/* An array of the method's results. Lets polkit ask for a password where that would help. */
json_t *agent_call(const char *method, const char *types, ...);
json_t *agent_call_with_ids(const char *method, const uint32_t *ids, size_t count);

/* Empty for what is missing or no text. */
static inline const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

/* Names the members of each struct in an array; `names` ends with NULL. */
json_t *name_members(const json_t *structs, const char *const names[]);
