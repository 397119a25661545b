#include "cli/agent.h"
#include "cli/commands.h"
#include "common/command/output.h"
#include "common/settings/keys.h"

#define ROW_MARGIN "%-18s %-8s "

/* By key. */
static json_t *fetch_settings(void)
{
    json_auto_t *agent = agent_properties();
    json_t *settings = agent ? must(json_object()) : NULL, *row = NULL;
    size_t i = 0;

    json_array_foreach (json_object_get(agent, "Settings"), i, row)
        json_object_set_new(settings, text_of(json_array_get(row, 0)),
                            json_pack("{sOsOsO}", "value", json_array_get(row, 1), "origin",
                                      json_array_get(row, 2), "settable", json_array_get(row, 3)));
    return settings;
}

/* Shows how the agent understood it. */
static int print_setting(const char *typed)
{
    const struct key *key = key_find(typed, NULL);
    const char *name = key ? key->name : typed;
    json_auto_t *settings = fetch_settings();
    const json_t *setting = json_object_get(settings, name);

    if (setting)
        say(NULL, "%s = %s  (%s)", name, json_text(setting, "value"), json_text(setting, "origin"));
    return settings ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_set(const struct options *options)
{
    AUTO_FREE char *value = text_join(options->words + 1, options->word_count - 1);
    json_auto_t *done = agent_call("Set", "ss", options->words[0], value);

    return done ? print_setting(options->words[0]) : EXIT_FAILURE;
}

int command_unset(const struct options *options)
{
    json_auto_t *done = agent_call("Unset", "s", options->words[0]);

    return done ? print_setting(options->words[0]) : EXIT_FAILURE;
}

int command_config(const struct options *options)
{
    json_auto_t *settings = fetch_settings();
    const char *name = NULL;
    json_t *setting = NULL;

    if (!settings)
        return EXIT_FAILURE;
    if (options->given & BIT(JSON)) {
        print_json(settings);
        return EXIT_SUCCESS;
    }

    /* Not a table of libsmartcols, which would break a long value in the middle of a time. */
    say(NULL, ROW_MARGIN "VALUE", "KEY", "FROM");
    json_object_foreach (settings, name, setting) {
        const char *origin = json_text(setting, "origin");
        AUTO_FREE char *margin = text_format(ROW_MARGIN, name, origin);

        say_wrapped(streq(origin, "default") ? NULL : BOLD, margin, json_text(setting, "value"));
    }
    return EXIT_SUCCESS;
}
