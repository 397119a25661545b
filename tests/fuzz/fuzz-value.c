/* Offers the input to every setting, which covers spans, weeks, holidays, amounts and names. */
#include "common/settings/layers.h"
#include "tests/fuzz/fuzz.h"

static void check_value(struct layers *layers, const struct key *key, const char *text)
{
    AUTO_FREE char *error = NULL;

    if (layers_set(layers, ORIGIN_FILE, key, text, &error) < 0) {
        require_message(error);
        return;
    }

    AUTO_FREE char *written = text_copy(layers_get(layers, key, NULL));
    AUTO_FREE char *clean = text_clean(written);
    struct calendar calendar = layers_settings(layers)->hours.calendar;

    REQUIRE(streq(written, clean));
    REQUIRE(layers_set(layers, ORIGIN_FILE, key, written, NULL) == 0);
    REQUIRE(streq(written, layers_get(layers, key, NULL)));
    if (key->type == &value_week) {
        struct week typed = {0};

        REQUIRE(value_parse(key->type, text, &typed, NULL) == 0);
        REQUIRE(memcmp(&typed, &calendar.week, sizeof typed) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_text(data, size);
    AUTO_FREE char *error = NULL;
    struct layers *layers = layers_new();
    const time_t now = 1806148800;
    struct span span = {0};

    if (!key_find(text, &error))
        require_message(error);
    for (const struct key *key = keys; key < keys + key_count; key++)
        check_value(layers, key, text);
    if (calendar_next(&layers_settings(layers)->hours.calendar, now, &span))
        REQUIRE(span.from < span.until && now < span.until);
    layers_free(layers);
    return 0;
}
