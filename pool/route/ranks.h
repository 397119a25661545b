/* Gives the [desktops] their feature and weight, which Slurm forgets when it restarts. */
#pragma once

#include "pool/service.h"

extern const struct duty ranks_duty;
