/* The layers of the agent's settings: defaults, the file, the head node's, and the owner's, which
 * is kept in the store. A failing call changes nothing, and leaves a message for people in *error,
 * to free. */
#pragma once

#include <systemd/sd-bus.h>

#include "common/settings/settings.h"
#include "common/store.h"

struct config;

/* Starts with the defaults and the owner's layer. With path NULL the usual file is meant, which
 * need not exist. With store NULL there is no owner's layer. */
struct config *config_new(const char *path, struct store *store);
void config_free(struct config *config);

/* Reads the file, for the first time or again. */
int config_read(struct config *config, char **error);
/* Changes and saves the owner's layer. With value NULL the key is unset. */
int config_set(struct config *config, const char *name, const char *value, char **error);

/* As orders_apply(). */
int config_obey(struct config *config, const json_t *orders, char **error);

/* The same address for the life of `config`; what it points to changes with the calls above. */
const struct settings *config_settings(const struct config *config);
/* Appends the value of the Settings property. */
int config_append(const struct config *config, sd_bus_message *message);
