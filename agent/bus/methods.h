/* The methods, once the gate has let a call through. Each validates, acts, saves, and then answers;
 * or returns a negative errno. */
#pragma once

#include "agent/agent.h"

struct call {
    struct agent *agent;
    sd_bus_message *message;
    uid_t uid;
    pid_t pid;
    bool by_sitter; /* the caller owns the machine only by sitting at it */
};

typedef int (*method_handler)(const struct call *call, sd_bus_error *error);

int method_choose(const struct call *call, sd_bus_error *error);
int method_auto(const struct call *call, sd_bus_error *error);
int method_reserve(const struct call *call, sd_bus_error *error);
int method_cancel_reservation(const struct call *call, sd_bus_error *error);
int method_eject(const struct call *call, sd_bus_error *error);
int method_set(const struct call *call, sd_bus_error *error);
int method_get_history(const struct call *call, sd_bus_error *error);
int method_report(const struct call *call, sd_bus_error *error);
int method_get_doorbell(const struct call *call, sd_bus_error *error);
