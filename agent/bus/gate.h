/* Every method call passes here, and one table says who may make it. */
#pragma once

#include "agent/agent.h"

struct gate *gate_new(struct agent *agent);
void gate_free(struct gate *gate);
/* Answers now or later. Never waits for the bus, the user database or polkit. */
int gate_call(struct gate *gate, sd_bus_message *message, sd_bus_error *error);
/* After an answer of the user database. */
void gate_review(struct gate *gate);
