/* A second scavenger, such as BOINC or HTCondor, that is a systemd service and gets the hours which
 * both the owner and Slurm leave. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <systemd/sd-event.h>

#include "common/time/clock.h"

struct guest;

struct guest *guest_new(sd_event *event);
/* Leaves the service as it is, for the next agent. */
void guest_free(struct guest *guest);

/* `unit` may be NULL. A guest that it replaces is released. */
void guest_configure(struct guest *guest, const char *unit);
/* Freezes or thaws at once. Starting and stopping follow later. */
void guest_allow(struct guest *guest, bool allowed, usec_t now);
/* Stops and thaws the service, since nobody will watch over it. Waits for systemd's answer. */
void guest_release(struct guest *guest);

bool guest_has_process(const struct guest *guest, pid_t pid);
