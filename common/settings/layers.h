/* A desktop's settings as the defaults, the file, the head node and the owner give them. A failing
 * call changes nothing, and leaves a message for people in *error, to free. */
#pragma once

#include "common/settings/keys.h"
#include "config.h"

#define AGENT_CONF SYSCONFDIR "/slurm-yield/agent.conf"

struct layers;

/* With the defaults alone. */
struct layers *layers_new(void);
void layers_free(struct layers *layers);

/* With value NULL the key is taken out of that layer. -EACCES if the layer may not set it. */
int layers_set(struct layers *layers, enum origin origin, const struct key *key, const char *value,
               char **error);
void layers_clear(struct layers *layers, enum origin origin);
/* Replaces the file's layer. */
int layers_read_file(struct layers *layers, const char *path, char **error);

/* The value in force as we write it, and where it came from. origin may be NULL. */
const char *layers_get(const struct layers *layers, const struct key *key, enum origin *origin);
/* The same address for the life of `layers`. */
const struct settings *layers_settings(const struct layers *layers);
