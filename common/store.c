#include "common/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "common/log.h"
#include "common/worker.h"

struct file {
    char *name, *text;
    int error;
};

struct waiter {
    store_done done;
    void *userdata;
};

struct batch {
    struct file *files;
    struct waiter *waiters;
    size_t file_count, waiter_count;
};

struct store {
    int directory;
    struct worker *worker; /* uses the files of `writing` */
    struct batch waiting, writing;
    char *failing; /* the file whose last write failed */
    int error;
};

static int write_file(int directory, const struct file *file)
{
    char temporary[NAME_MAX + 1];
    const char *rest = file->text;

    (void)snprintf(temporary, sizeof temporary, "%s.new", file->name);
    AUTO_CLOSE int fd =
        openat(directory, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    for (ssize_t length = 0; fd >= 0 && *rest && length >= 0; rest += length > 0 ? length : 0)
        length = write(fd, rest, strlen(rest));
    if (fd >= 0 && !*rest && fsync(fd) == 0 &&
        renameat(directory, temporary, directory, file->name) == 0 && fsync(directory) == 0)
        return 0;

    int error = -errno;
    unlinkat(directory, temporary, 0);
    return error;
}

static void write_batch(void *userdata)
{
    struct store *store = userdata;

    for (size_t i = 0; i < store->writing.file_count; i++)
        store->writing.files[i].error = write_file(store->directory, &store->writing.files[i]);
}

static void start(struct store *store)
{
    if (worker_is_busy(store->worker) || store->waiting.file_count == 0)
        return;
    store->writing = store->waiting;
    store->waiting = (struct batch){0};
    worker_start(store->worker);
}

static void on_written(void *userdata)
{
    struct store *store = userdata;
    struct batch batch = store->writing;

    for (struct file *file = batch.files; file < batch.files + batch.file_count; file++) {
        if (file->error && text_replace(&store->failing, file->name))
            log_error("Cannot save %s: %s", file->name, strerror(-file->error));
        if (file->error || (store->failing && streq(store->failing, file->name)))
            store->error = file->error;
        free(file->name);
        free(file->text);
    }
    if (!store->error)
        text_replace(&store->failing, NULL);

    int error = 0;
    for (size_t i = 0; i < batch.file_count; i++)
        error = error ? error : batch.files[i].error;
    start(store);
    for (size_t i = 0; i < batch.waiter_count; i++)
        batch.waiters[i].done(error, batch.waiters[i].userdata);
    free(batch.files);
    free(batch.waiters);
}

int store_new(struct store **ret, sd_event *event, const char *directory)
{
    struct store *store = *ret = NEW(struct store);

    store->directory = -1;
    if (!directory)
        return 0;
    if (mkdir(directory, 0700) < 0 && errno != EEXIST)
        return -errno;
    store->directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->directory < 0)
        return -errno;
    store->worker = worker_new(event, write_batch, on_written, store);
    return 0;
}

void store_wait(struct store *store)
{
    if (store)
        worker_wait(store->worker);
}

void store_free(struct store *store)
{
    if (!store)
        return;
    store_wait(store);
    worker_free(store->worker);
    closep(&store->directory);
    free(store->failing);
    free(store);
}

json_t *store_load(struct store *store, const char *name, int format)
{
    json_error_t error = {0};
    AUTO_CLOSE int fd =
        store->directory < 0 ? -1 : openat(store->directory, name, O_RDONLY | O_CLOEXEC);
    AUTO_FCLOSE FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

    if (!file)
        return NULL;
    fd = -1;

    json_t *object = json_loadf(file, 0, &error);
    json_int_t found = json_integer_value(json_object_get(object, "format"));
    if (found >= 1 && found <= format)
        return object;

    AUTO_FREE char *aside = text_format("%s.unread", name);
    log_error("Cannot read the stored %s (%s); it is kept as %s", name,
              !object          ? error.text
              : found > format ? "a later version wrote it"
                               : "it has no format",
              aside);
    (void)renameat(store->directory, name, store->directory, aside);
    json_decref(object);
    return NULL;
}

void store_save(struct store *store, const char *name, int format, json_t *object)
{
    json_auto_t *owned = object;
    struct batch *waiting = &store->waiting;
    size_t index = 0;

    if (store->directory < 0)
        return;
    json_object_set_new(owned, "format", json_integer(format));
    while (index < waiting->file_count && !streq(waiting->files[index].name, name))
        index++;
    if (index == waiting->file_count)
        APPEND(waiting->files, waiting->file_count) = (struct file){.name = text_copy(name)};
    free(waiting->files[index].text);
    waiting->files[index].text = must(json_dumps(owned, JSON_COMPACT));
    start(store);
}

void store_flush(struct store *store, store_done done, void *userdata)
{
    struct batch *last = store->waiting.file_count ? &store->waiting : &store->writing;

    if (worker_is_busy(store->worker))
        APPEND(last->waiters, last->waiter_count) = (struct waiter){done, userdata};
    else
        done(store->error, userdata);
}
