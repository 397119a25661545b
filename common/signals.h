/* Signals as events of the loop. */
#pragma once

#include <signal.h>
#include <systemd/sd-event.h>

/* `signals` ends with 0. With no handler, each of them ends the loop. */
static inline int signals_watch(sd_event *event, const int *signals,
                                sd_event_signal_handler_t handler, void *userdata)
{
    sigset_t mask;
    int r = 0;

    sigemptyset(&mask);
    for (; *signals && r >= 0; signals++) {
        sigaddset(&mask, *signals);
        sigprocmask(SIG_BLOCK, &mask, NULL);
        r = sd_event_add_signal(event, NULL, *signals, handler, userdata);
    }
    return r;
}
