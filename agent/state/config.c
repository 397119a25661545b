#include "agent/state/config.h"

#include "common/explain.h"
#include "common/log.h"
#include "common/settings/layers.h"
#include "common/slurm/orders.h"

#define OWNER_FILE "settings.json"
#define OWNER_FORMAT 1

struct config {
    char *path;
    struct store *store;
    struct layers *layers;
    json_t *owner; /* as stored, so with what only another version understands */
};

static void load_owner(struct config *config)
{
    json_auto_t *stored = store_load(config->store, OWNER_FILE, OWNER_FORMAT);
    const char *name = NULL;
    json_t *value = NULL;

    json_object_update(config->owner, json_object_get(stored, "settings"));
    json_object_foreach (config->owner, name, value) {
        AUTO_FREE char *error = NULL;
        const struct key *key = key_find(name, &error);

        if (!key ||
            layers_set(config->layers, ORIGIN_OWNER, key, json_string_value(value), &error) < 0)
            log_warning("Keeping but not using one of the owner's settings: %s", error);
    }
}

struct config *config_new(const char *path, struct store *store)
{
    struct config *config = NEW(struct config);

    text_replace(&config->path, path);
    config->store = store;
    config->layers = layers_new();
    config->owner = must(json_object());
    if (store)
        load_owner(config);
    return config;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    json_decref(config->owner);
    layers_free(config->layers);
    free(config->path);
    free(config);
}

int config_read(struct config *config, char **error)
{
    int r = layers_read_file(config->layers, config->path ? config->path : AGENT_CONF, error);

    if (r != -ENOENT || config->path)
        return r;
    text_replace(error, NULL);
    layers_clear(config->layers, ORIGIN_FILE);
    return 0;
}

int config_set(struct config *config, const char *name, const char *value, char **error)
{
    const struct key *key = key_find(name, error);

    if (!key)
        return -EINVAL;
    int r = layers_set(config->layers, ORIGIN_OWNER, key, value, error);
    if (r < 0)
        return r;

    if (value)
        json_object_set_new(config->owner, key->name,
                            json_string(layers_get(config->layers, key, NULL)));
    else
        json_object_del(config->owner, key->name);
    /* A copy, as the store's thread reads it later. */
    if (config->store)
        store_save(config->store, OWNER_FILE, OWNER_FORMAT,
                   must(json_pack("{so}", "settings", json_deep_copy(config->owner))));
    return 0;
}

int config_obey(struct config *config, const json_t *orders, char **error)
{
    return orders_apply(orders, config->layers, error);
}

const struct settings *config_settings(const struct config *config)
{
    return layers_settings(config->layers);
}

int config_append(const struct config *config, sd_bus_message *message)
{
    int r = sd_bus_message_open_container(message, 'a', "(sssb)");

    for (const struct key *key = keys; key < keys + key_count && r >= 0; key++) {
        enum origin origin = ORIGIN_DEFAULT;
        const char *value = layers_get(config->layers, key, &origin);

        r = sd_bus_message_append(message, "(sssb)", key->name, value, origin_name(origin),
                                  key->last_origin == ORIGIN_OWNER);
    }
    return r < 0 ? r : sd_bus_message_close_container(message);
}
