/* One-shot timers that are set again and again. */
#pragma once

#include <systemd/sd-event.h>

#include "common/time/clock.h"
#include "common/util.h"

static inline void timer_set(sd_event_source *timer, usec_t at)
{
    sd_event_source_set_time(timer, at);
    sd_event_source_set_enabled(timer, at == USEC_NEVER ? SD_EVENT_OFF : SD_EVENT_ONESHOT);
}

static inline sd_event_source *timer_new(sd_event *event, clockid_t clock,
                                         sd_event_time_handler_t handler, void *userdata)
{
    sd_event_source *timer = NULL;

    sd_event_add_time(event, &timer, clock, USEC_NEVER, 1, handler, userdata);
    return must(timer);
}
