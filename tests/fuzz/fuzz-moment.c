#include "common/time/text.h"
#include "tests/fuzz/fuzz.h"

/* The day before the clocks go forward. */
#define NOW ((time_t)1806148800)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_text(data, size);
    AUTO_FREE char *error = NULL;
    time_t moment = 0, again = 0;

    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    tzset();
    if (moment_parse(text, NOW, NOW, &moment, &error) < 0) {
        require_message(error);
        return 0;
    }
    if (moment < NOW + 60 || moment >= 4102441200 /* 2100 */)
        return 0;

    /* It is written to the minute, and with no word on which of two like hours is meant. */
    AUTO_FREE char *written = moment_format(moment, NOW);
    REQUIRE(moment_parse(written, NOW, NOW, &again, NULL) == 0);
    REQUIRE(moment_to_wall(again) == moment_to_wall(moment) / 60 * 60);
    return 0;
}
