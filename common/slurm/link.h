/* Runs slurm-yield-link and puts one question at a time to it, without ever blocking. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

#include "common/time/clock.h"

struct link;

/* If the child died or ran out of time, `answer` holds only "problem", "error" and "lost": true. */
typedef void (*link_answered)(json_t *answer, void *userdata);

struct link *link_new(sd_event *event, link_answered answered, void *userdata);
void link_free(struct link *link);

/* Takes over `request`. Starts the child where none runs. The callback comes later, exactly once.
 */
void link_ask(struct link *link, json_t *request, usec_t patience);
/* Ends the child, so that the next one reads slurm.conf anew. Not while a question is open. */
void link_reset(struct link *link);
