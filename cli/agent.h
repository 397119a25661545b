/* The agent as seen over the bus. Its answers come as JSON: a struct is an array, and a dictionary
 * an object. */
#pragma once

#include <jansson.h>
#include <systemd/sd-bus.h>

#include "common/time/clock.h"

/* Both give NULL, with a message for people in *error, if they fail. */
sd_bus *system_bus(char **error);
json_t *bus_properties(sd_bus *bus, usec_t timeout, char **error);
/* What is left of a message, as an array. */
json_t *message_to_json(sd_bus_message *message);

/* These give NULL, and have said why, if they fail. */
json_t *agent_properties(void);
/* An array of the method's results. Lets polkit ask for a password where that would help. */
json_t *agent_call(const char *method, const char *types, ...);
json_t *agent_call_with_ids(const char *method, const uint32_t *ids, size_t count);

/* Members that are missing read as empty, 0 or false. */
static inline const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

#define TEXT(object, key) text_of(json_object_get(object, key))
#define NUMBER(object, key) json_integer_value(json_object_get(object, key))
#define FLAG(object, key) json_is_true(json_object_get(object, key))

/* Names the members of each struct in an array; `names` ends with NULL. */
json_t *name_members(const json_t *structs, const char *const names[]);
