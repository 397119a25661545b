#pragma once

#include "pool/service.h"

/* Keeps the work hours of the [desktops] that have no agent. */
extern const struct duty desktops_duty;
/* Frees the jobs that a vanished desktop has left held, whether or not pool.conf lists it. Gives
 * the [desktops] their feature and weight, which Slurm forgets when it restarts. */
extern const struct duty errands_duty;
