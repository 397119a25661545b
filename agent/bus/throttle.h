/* Keeps a flood of calls, property reads included, from costing the agent time or memory. */
#pragma once

#include <systemd/sd-bus.h>

/* Lasts as long as the bus. */
int throttle_attach(sd_bus *bus);
