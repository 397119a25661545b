/* `syield-pool run`: one event loop, shared by the duties in the table in service.c. A duty reaches
 * Slurm through a link of its own (common/slurm/link.h), and never calls libslurm on the loop. */
#pragma once

#include <systemd/sd-event.h>

#include "common/store.h"
#include "pool/conf.h"

struct service {
    sd_event *event;
    struct store *store;
    struct conf conf;
};

struct duty {
    /* Gives the duty's state. `service` outlives it. */
    void *(*start)(const struct service *service);
    /* After the start, and whenever service->conf is new. Pointers
     * into the old conf are void. */
    void (*configure)(void *state);
    /* When the service is stopped, this is asked after each turn of the loop until it says that all
     * is undone, or time runs out. May be NULL. */
    bool (*wind_down)(void *state);
    void (*free)(void *state);
};
