#include "agent/presence/inhibitor.h"

#include <fcntl.h>

#include "agent/presence/logins.h"
#include "common/log.h"

static int on_granted(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct inhibitor *inhibitor = userdata;
    bool was_refused = inhibitor->refused;
    int fd = -1;

    closep(&inhibitor->fd);
    if (!sd_bus_message_is_method_error(reply, NULL) && sd_bus_message_read(reply, "h", &fd) > 0)
        inhibitor->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    inhibitor->refused = inhibitor->fd < 0;
    if (inhibitor->refused == was_refused)
        return 0;
    if (inhibitor->refused)
        log_warning("logind gives no %s lock on %s", inhibitor->mode, inhibitor->what);
    presence_update(inhibitor->presence);
    return 0;
}

static void take(struct inhibitor *inhibitor)
{
    struct request inhibit = {LOGIND_PATH, LOGIND_MANAGER, "Inhibit", on_granted, inhibitor};

    if (inhibitor->wanted && inhibitor->logind.owner)
        peer_call(&inhibitor->logind, &inhibitor->slot, inhibit, "ssss", inhibitor->what,
                  "slurm-yield", inhibitor->why, inhibitor->mode);
}

static void on_logind_moved(void *userdata)
{
    struct inhibitor *inhibitor = userdata;

    take(inhibitor);
    if (inhibitor->logind.owner && inhibitor->logind_started)
        inhibitor->logind_started(inhibitor->presence);
    presence_update(inhibitor->presence);
}

int inhibitor_start(struct inhibitor *inhibitor, struct presence *presence)
{
    inhibitor->presence = presence;
    inhibitor->fd = -1;
    inhibitor->logind.bus = presence->bus;
    inhibitor->logind.name = LOGIND_NAME;
    inhibitor->logind.moved = on_logind_moved;
    inhibitor->logind.userdata = inhibitor;
    return peer_start(&inhibitor->logind);
}

void inhibitor_stop(struct inhibitor *inhibitor)
{
    inhibitor_want(inhibitor, false);
    peer_stop(&inhibitor->logind);
}

void inhibitor_want(struct inhibitor *inhibitor, bool wanted)
{
    if (wanted == inhibitor->wanted)
        return;
    inhibitor->wanted = wanted;
    inhibitor->slot = sd_bus_slot_unref(inhibitor->slot);
    closep(&inhibitor->fd);
    take(inhibitor);
}

bool inhibitor_works(const struct inhibitor *inhibitor)
{
    return inhibitor->logind.owner && !inhibitor->refused;
}
