/* Each returns the exit code. */
#pragma once

#include "common/command/options.h"

int command_status(const struct options *options);
int command_choose(const struct options *options);
int command_auto(const struct options *options);
int command_reserve(const struct options *options);
int command_eject(const struct options *options);
int command_set(const struct options *options);
int command_unset(const struct options *options);
int command_config(const struct options *options);
int command_history(const struct options *options);
int command_doctor(const struct options *options);
