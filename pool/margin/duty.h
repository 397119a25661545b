/* Keeps the [margin] of each partition. */
#pragma once

#include "pool/service.h"

extern const struct duty margin_duty;
