/* Triggers of the kernel's pressure stall information. Without them the tick must do. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-event.h>

struct pressure {
    sd_event *event;
    const char *trigger; /* as the kernel takes it */
    void (*stalled)(void *userdata);
    void *userdata;

    char *path;
    sd_event_source *source;
};

/* Watches this pressure file, or for NULL none. Repeating it costs nothing. */
void pressure_watch(struct pressure *pressure, const char *path);
