#pragma once

#include "pool/service.h"

/* Keeps the work hours of the [desktops] that have no agent. */
extern const struct duty desktops_duty;
/* Frees the jobs that a vanished desktop has left held, whether or not pool.conf lists it. */
extern const struct duty rescue_duty;
