/* The commands of syield-pool. Each gives its exit code. */
#pragma once

#include "common/command/options.h"

int command_status(const struct options *options);
int command_set(const struct options *options);
int command_unset(const struct options *options);
int command_hold(const struct options *options);
int command_release(const struct options *options);
int command_why(const struct options *options);
int command_move(const struct options *options);
int command_generate(const struct options *options);
int command_check(const struct options *options);
int command_run(const struct options *options);
