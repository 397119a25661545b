/* Types of values that only pool.conf has. */
#pragma once

#include <stdbool.h>

#include "common/settings/values.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MAX_COUNT 1000000

/* Whether it can stand for a partition or a feature in slurm.conf and in a shell, unquoted. */
bool is_slurm_name(const char *text);

extern const struct value_type value_count; /* unsigned */
