/* The commands of syield-pool. Each gives its exit code. */
#pragma once

#include "common/command/options.h"

int command_generate(const struct options *options);
int command_check(const struct options *options);
int command_run(const struct options *options);
