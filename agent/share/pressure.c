#include "agent/share/pressure.h"

#include <fcntl.h>

#include "common/util.h"

static int on_event(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct pressure *pressure = userdata;

    if (events & EPOLLERR)
        pressure->source = sd_event_source_disable_unref(source);
    else
        pressure->stalled(pressure->userdata);
    return 0;
}

void pressure_watch(struct pressure *pressure, const char *path)
{
    if (!text_replace(&pressure->path, path))
        return;
    pressure->source = sd_event_source_disable_unref(pressure->source);

    int fd = path ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd >= 0 && write(fd, pressure->trigger, strlen(pressure->trigger) + 1) > 0 &&
        sd_event_add_io(pressure->event, &pressure->source, fd, EPOLLPRI, on_event, pressure) >= 0)
        sd_event_source_set_io_fd_own(pressure->source, true);
    else
        closep(&fd);
}
