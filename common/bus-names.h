#pragma once

#define AGENT_BUS_NAME "org.slurmyield.Agent1"
#define AGENT_INTERFACE "org.slurmyield.Agent1"
#define AGENT_PATH "/org/slurmyield/Agent1"
