/* The agent's object on the system bus, as dbus/org.slurmyield.Agent1.xml describes it. */
#pragma once

#include "agent/agent.h"

int server_new(struct server **ret, struct agent *agent, sd_bus *bus);
void server_free(struct server *server);

/* Signals the properties that have changed. */
void server_publish(struct server *server, struct now now);
/* These two cannot be seen by comparing. */
void server_settings_changed(struct server *server);
void server_sources_changed(struct server *server);
/* Lets the calls go on that waited for it. */
void server_owners_answered(struct server *server);

void server_choice_ended(struct server *server, const char *choice);
void server_job_evicted(struct server *server, const struct job *job, enum cause cause,
                        bool requeued);
