/* The examination that `syield doctor` makes. */
#pragma once

#include <jansson.h>

#include "common/time/clock.h"
#include "common/util.h"

enum verdict {
    VERDICT_OK,
    VERDICT_UNKNOWN, /* it cannot be checked from here, or until something else is mended */
    VERDICT_WARNING, /* lending works, but less well than it could */
    VERDICT_FAILED,
};

struct exam {
    json_t *checks;  /* as --json gives them */
    json_t *agent;   /* its properties; NULL if it gave none */
    char *node;      /* NULL if neither the agent nor the settings tell */
    usec_t deadline; /* monotonic */
};

/* Records a check. `fix` may be NULL. */
void exam_note(struct exam *exam, const char *name, enum verdict verdict, const char *fix,
               const char *format, ...) PRINTF(5, 6);
/* The agent's sentence for one of the tokens of Problems, or NULL. */
const char *exam_problem(const struct exam *exam, const char *token);
/* Records the agent's problem as that check's failure, and returns true, if it has it. */
bool exam_relay(struct exam *exam, const char *name, const char *token, const char *fix);

void examine_slurm(struct exam *exam);
void examine_presence(struct exam *exam);
void examine_polkit(struct exam *exam);
void examine_tray(struct exam *exam);
void examine_swap(struct exam *exam);
