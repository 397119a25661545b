#include "agent/share/overrides.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/inotify.h>

#include "common/log.h"
#include "common/slurm/protocol.h"

#define FORMAT 1
#define VALUE_SIZE 48

struct override {
    char *path;
    char before[VALUE_SIZE]; /* empty if the file could not be read */
    char ours[VALUE_SIZE];   /* empty until it is first taken */
    char wanted[VALUE_SIZE]; /* empty: to be put back */
    bool at_least, kept, due;
    int watch;
};

struct overrides {
    char *record;
    int inotify;
    sd_event_source *source;
    struct override *list;
    size_t count;
    bool complained;
};

#define EACH_OVERRIDE(item, overrides)                                                             \
    for (struct override *item = (overrides)->list;                                                \
         (item) < (overrides)->list + (overrides)->count; (item)++)

static void set_value(char value[VALUE_SIZE], const char *text)
{
    (void)snprintf(value, VALUE_SIZE, "%.*s", (int)strcspn(text, "\n"), text);
}

static void read_value(char value[VALUE_SIZE], const char *path)
{
    file_read(value, VALUE_SIZE, "%s", path);
    value[strcspn(value, "\n")] = '\0';
}

static void complain(struct overrides *overrides, int error, const char *path)
{
    /* A step's cgroup may go at any moment. */
    if (error >= 0 || error == -ENOENT || error == -ENODEV || overrides->complained)
        return;
    overrides->complained = true;
    log_warning("Cannot write %s: %s", path, strerror(-error));
}

static int save(const struct overrides *overrides)
{
    AUTO_FREE char *fresh = text_format("%s.new", overrides->record);
    json_auto_t *record = must(json_pack("{si s[]}", "format", FORMAT, "files"));

    if (overrides->count == 0)
        return unlink(overrides->record) < 0 ? -errno : 0;
    EACH_OVERRIDE (item, overrides)
        json_array_append_new(json_object_get(record, "files"),
                              json_pack("{ss ss ss}", "path", item->path, "before", item->before,
                                        "ours", item->ours));
    if (json_dump_file(record, fresh, JSON_COMPACT) < 0 || rename(fresh, overrides->record) < 0)
        return -errno;
    return 0;
}

static struct override *find_or_add(struct overrides *overrides, const char *path)
{
    EACH_OVERRIDE (item, overrides)
        if (streq(item->path, path))
            return item;
    APPEND(overrides->list, overrides->count) =
        (struct override){.path = text_copy(path), .watch = -1};
    return &overrides->list[overrides->count - 1];
}

static void load(struct overrides *overrides)
{
    json_auto_t *record = json_load_file(overrides->record, 0, NULL);
    json_t *entry = NULL;
    size_t index = 0;

    if (json_number_at(record, "format") != FORMAT)
        return;
    json_array_foreach (json_object_get(record, "files"), index, entry) {
        struct override *item = find_or_add(overrides, json_text(entry, "path"));

        set_value(item->before, json_text(entry, "before"));
        set_value(item->ours, json_text(entry, "ours"));
    }
}

static bool is_enough(const char *value, const char *least)
{
    return streq(value, "max") || strtoull(value, NULL, 10) >= strtoull(least, NULL, 10);
}

/* Works out what to write. Whatever is in the file and is not ours is someone's wish. */
static bool prepare(struct override *item)
{
    char found[VALUE_SIZE];

    read_value(found, item->path);
    if (!streq(found, item->ours))
        set_value(item->before, found);
    bool stands = !item->wanted[0] || (item->at_least && is_enough(item->before, item->wanted));
    set_value(item->ours, stands ? item->before : item->wanted);
    return found[0] && !streq(found, item->ours);
}

/* What cannot be put on record is not written, as a crash would leave it there. */
static void write_due(struct overrides *overrides)
{
    bool any = false;

    EACH_OVERRIDE (item, overrides) {
        item->due = item->due && prepare(item);
        if (item->due && !item->wanted[0]) {
            complain(overrides, file_write(item->ours, "%s", item->path), item->path);
            item->due = false;
        }
        any = any || item->due;
    }

    int r = any ? save(overrides) : 0;
    complain(overrides, r, overrides->record);
    EACH_OVERRIDE (item, overrides) {
        if (item->due && r == 0)
            complain(overrides, file_write(item->ours, "%s", item->path), item->path);
        item->due = false;
    }
}

static int on_inotify(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    _Alignas(struct inotify_event) char buffer[4096];
    struct overrides *overrides = userdata;
    ssize_t length = read(fd, buffer, sizeof buffer);

    for (const char *at = buffer; at < buffer + length;) {
        const struct inotify_event *event = (const struct inotify_event *)at;

        at += sizeof *event + event->len;
        EACH_OVERRIDE (item, overrides)
            item->due |= item->watch == event->wd || (event->mask & IN_Q_OVERFLOW);
    }
    write_due(overrides);
    return 0;
}

static struct override *want(struct overrides *overrides, const char *folder, const char *file,
                             const char *value)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, file);
    struct override *item = find_or_add(overrides, path);

    item->kept = true;
    if (streq(item->wanted, value))
        return item;
    set_value(item->wanted, value);
    item->due = true;
    item->watch = inotify_add_watch(overrides->inotify, path, IN_MODIFY);
    return item;
}

void overrides_want(struct overrides *overrides, const char *folder, const char *file,
                    const char *value)
{
    want(overrides, folder, file, value);
}

void overrides_want_at_least(struct overrides *overrides, const char *folder, const char *file,
                             uint64_t least)
{
    AUTO_FREE char *value = text_format("%" PRIu64, least);

    want(overrides, folder, file, value)->at_least = true;
}

void overrides_commit(struct overrides *overrides)
{
    size_t before = overrides->count;

    EACH_OVERRIDE (item, overrides)
        if (!item->kept) {
            inotify_rm_watch(overrides->inotify, item->watch);
            item->wanted[0] = '\0';
            item->due = true;
        }
    write_due(overrides);

    overrides->count = 0;
    for (struct override *item = overrides->list; item < overrides->list + before; item++) {
        bool kept = item->kept;

        item->kept = false;
        if (kept)
            overrides->list[overrides->count++] = *item;
        else
            free(item->path);
    }
    if (overrides->count != before)
        complain(overrides, save(overrides), overrides->record);
}

struct overrides *overrides_new(sd_event *event, const char *runtime)
{
    struct overrides *overrides = NEW(struct overrides);

    overrides->record = text_format("%s/overrides.json", runtime);
    overrides->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    sd_event_add_io(event, &overrides->source, overrides->inotify, EPOLLIN, on_inotify, overrides);
    load(overrides);
    return overrides;
}

void overrides_free(struct overrides *overrides)
{
    EACH_OVERRIDE (item, overrides)
        free(item->path);
    sd_event_source_unref(overrides->source);
    closep(&overrides->inotify);
    free(overrides->list);
    free(overrides->record);
    free(overrides);
}
