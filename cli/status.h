/* The status as `status --json` gives it, and the parts of it that other commands show. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* NULL, having said why, if the agent does not tell. */
json_t *status_fetch(void);

void print_jobs(const json_t *jobs);
void print_reservations(const json_t *reservations, bool blank_line_before);
/* Shows what holds after a change. Returns the exit code. */
int print_outcome(void);
