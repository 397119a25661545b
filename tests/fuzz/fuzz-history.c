/* A week of the history, as it may come back from a damaged disk. */
#include "agent/history/week.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *stored = json_loadb((const char *)data, size, 0, NULL);
    struct history_week week = {0};

    history_week_from_json(&week, stored);
    history_week_shrink(&week, 2);

    json_auto_t *written = history_week_to_json(&week);
    REQUIRE(week.count <= 2);
    REQUIRE(json_array_size(json_object_get(written, "spans")) == week.count);
    history_week_clear(&week);
    return 0;
}
