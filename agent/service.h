/* The agent as a process: its start, its signals and its end. */
#pragma once

#include <stdbool.h>

struct options {
    const char *config; /* NULL: the usual file */
    bool dry_run, release;
};

enum outcome {
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_AGAIN, /* execute anew, with everything left as it is */
};

enum outcome service_run(const struct options *options);
