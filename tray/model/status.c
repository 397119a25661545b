#include "tray/model/status.h"

static GVariant *lookup_array(GVariant *properties, const char *name, const char *type)
{
    GVariant *array = g_variant_lookup_value(properties, name, G_VARIANT_TYPE(type));

    return array ? array
                 : g_variant_ref_sink(g_variant_new_array(G_VARIANT_TYPE(type + 1), NULL, 0));
}

static struct job read_job(GVariant *keys)
{
    struct job job = {.state = "", .name = "", .user = ""};

    g_variant_lookup(keys, "id", "u", &job.id);
    g_variant_lookup(keys, "state", "&s", &job.state);
    g_variant_lookup(keys, "name", "&s", &job.name);
    g_variant_lookup(keys, "user", "&s", &job.user);
    g_variant_lookup(keys, "cores", "u", &job.cores);
    g_variant_lookup(keys, "memory", "t", &job.memory);
    g_variant_lookup(keys, "gpus", "u", &job.gpus);
    g_variant_lookup(keys, "nodes", "u", &job.nodes);
    g_variant_lookup(keys, "run_time", "t", &job.run_time);
    g_variant_lookup(keys, "running_since", "x", &job.running_since);
    g_variant_lookup(keys, "time_limit", "t", &job.time_limit);
    g_variant_lookup(keys, "requeueable", "b", &job.requeueable);
    g_variant_lookup(keys, "own", "b", &job.own);
    return job;
}

static void read_lists(struct status *status)
{
    g_autoptr(GVariant) jobs = lookup_array(status->properties, "Jobs", "aa{sv}");
    g_autoptr(GVariant) claims = lookup_array(status->properties, "Reservations", "a(uxxbb)");
    g_autoptr(GVariant) settings = lookup_array(status->properties, "Settings", "a(sssb)");
    g_autoptr(GVariant) problems = lookup_array(status->properties, "Problems", "a(ss)");
    GVariantIter iter;
    GVariant *keys;
    struct reservation r;
    struct setting s;
    struct problem p;

    g_variant_iter_init(&iter, jobs);
    while (g_variant_iter_loop(&iter, "@a{sv}", &keys))
        APPEND(status->jobs, status->job_count) = read_job(keys);
    g_variant_iter_init(&iter, claims);
    while (g_variant_iter_next(&iter, "(uxxbb)", &r.id, &r.from, &r.until, &r.eject, &r.mine))
        APPEND(status->reservations, status->reservation_count) = r;
    g_variant_iter_init(&iter, settings);
    while (g_variant_iter_next(&iter, "(&s&s&sb)", &s.key, &s.value, &s.origin, &s.writable))
        APPEND(status->settings, status->setting_count) = s;
    g_variant_iter_init(&iter, problems);
    while (g_variant_iter_next(&iter, "(&s&s)", &p.token, &p.sentence))
        APPEND(status->problems, status->problem_count) = p;
}

struct status *status_new(GVariant *properties)
{
    struct status *status = NEW(struct status);

    status->state = status->reason = status->detail = status->choice.name = "";
    if (!properties) {
        APPEND(status->problems, status->problem_count) = (struct problem){PROBLEM_NO_AGENT, ""};
        return status;
    }
    status->connected = true;
    status->properties = g_variant_ref_sink(properties);
    g_variant_lookup(properties, "State", "&s", &status->state);
    g_variant_lookup(properties, "Reason", "&s", &status->reason);
    g_variant_lookup(properties, "Detail", "&s", &status->detail);
    g_variant_lookup(properties, "Until", "x", &status->until);
    g_variant_lookup(properties, "IdleSince", "x", &status->idle_since);
    g_variant_lookup(properties, "Choice", "(&sxx)", &status->choice.name, &status->choice.made,
                     &status->choice.until);
    read_lists(status);
    return status;
}

void status_free(struct status *status)
{
    if (!status)
        return;
    if (status->properties)
        g_variant_unref(status->properties);
    free(status->jobs);
    free(status->reservations);
    free(status->settings);
    free(status->problems);
    free(status);
}

unsigned status_count_jobs(const struct status *status, const char *state)
{
    unsigned count = 0;

    for (size_t i = 0; i < status->job_count; i++)
        if (!status->jobs[i].own && (!state || streq(status->jobs[i].state, state)))
            count++;
    return count;
}

const struct setting *status_setting(const struct status *status, const char *key)
{
    for (size_t i = 0; i < status->setting_count; i++)
        if (streq(status->settings[i].key, key))
            return &status->settings[i];
    return NULL;
}

const struct reservation *status_reservation_at(const struct status *status, time_t at)
{
    for (size_t i = 0; i < status->reservation_count; i++)
        if (status->reservations[i].from <= at && at < status->reservations[i].until)
            return &status->reservations[i];
    return NULL;
}

guint64 job_run_time(const struct job *job, time_t now)
{
    bool counting = job->running_since != 0 && job->running_since < now;

    return job->run_time + (counting ? (guint64)(now - job->running_since) : 0);
}
