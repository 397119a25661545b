/* Adds up the agent's history into what `history --json` gives. Reads no clock. */
#pragma once

#include <jansson.h>
#include <time.h>

/* `spans` is the answer of GetHistory. */
json_t *history_summarize(const json_t *spans, time_t since, time_t now);
