#include "common/worker.h"

#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "common/util.h"

struct worker {
    void (*work)(void *userdata);
    void (*done)(void *userdata);
    void *userdata;
    int finished;
    sd_event_source *source;
    bool busy;
};

static void *run(void *userdata)
{
    struct worker *worker = userdata;

    worker->work(worker->userdata);
    eventfd_write(worker->finished, 1);
    return NULL;
}

static void collect(struct worker *worker)
{
    eventfd_t count = 0;

    while (worker->busy)
        worker->busy = eventfd_read(worker->finished, &count) < 0 && errno == EINTR;
}

static int on_finished(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct worker *worker = userdata;

    collect(worker);
    worker->done(worker->userdata);
    return 0;
}

struct worker *worker_new(sd_event *event, void (*work)(void *userdata),
                          void (*done)(void *userdata), void *userdata)
{
    struct worker *worker = NEW(struct worker);

    *worker = (struct worker){work, done, userdata, eventfd(0, EFD_CLOEXEC)};
    sd_event_add_io(event, &worker->source, worker->finished, EPOLLIN, on_finished, worker);
    must(worker->source);
    return worker;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    collect(worker);
    sd_event_source_unref(worker->source);
    closep(&worker->finished);
    free(worker);
}

void worker_start(struct worker *worker)
{
    pthread_t thread = 0;

    worker->busy = true;
    must(pthread_create(&thread, NULL, run, worker) == 0 ? worker : NULL);
    /* A join would make the real-time loop wait until the thread gets a core to end on. */
    pthread_detach(thread);
}

bool worker_is_busy(const struct worker *worker)
{
    return worker && worker->busy;
}

void worker_wait(struct worker *worker)
{
    while (worker_is_busy(worker)) {
        collect(worker);
        worker->done(worker->userdata);
    }
}
