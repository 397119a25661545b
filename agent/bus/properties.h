/* The values of the properties. Each is first made as JSON, which can be kept and compared; a
 * change can then not go unsignalled. */
#pragma once

#include "agent/agent.h"

/* An object with all properties but Version, Settings and Sources. `idle_since` is that property.
 */
json_t *properties_collect(const struct agent *agent, time_t idle_since);
/* The Problems alone. */
json_t *properties_problems(const struct agent *agent);
/* Appends one of them, as the bus type `signature`. */
int properties_append(sd_bus_message *message, const char *signature, json_t *value);
