#include "tray/model/usage.h"

#include "common/util.h"

#define TOP_USERS 3

struct past_span {
    gint64 start, end;
    const char *state, *reason;
    GVariantIter *uses;
};

struct user_total {
    const char *name;
    guint64 core_seconds;
};

/* As g_variant_iter_loop(), which frees the previous span: run it to the end. */
static bool next_span(GVariantIter *iter, struct past_span *span)
{
    return g_variant_iter_loop(iter, "(xx&s&s&sa(st))", &span->start, &span->end, &span->state,
                               &span->reason, NULL, &span->uses);
}

static void add_part(struct usage *usage, const struct past_span *span, guint64 core_seconds,
                     gint64 seconds)
{
    if (core_seconds > 0)
        usage->lent += seconds;
    else if (streq(span->state, "lending") || streq(span->state, "sharing"))
        usage->offered += seconds;
    usage->core_seconds += core_seconds * seconds / (span->end - span->start);
}

void usage_sum(GVariant *spans, const time_t *bounds, struct usage *usage, size_t count)
{
    GVariantIter iter;
    struct past_span span;

    memset(usage, 0, count * sizeof *usage);
    g_variant_iter_init(&iter, spans);
    while (next_span(&iter, &span)) {
        guint64 total = 0, core_seconds;

        while (g_variant_iter_next(span.uses, "(&st)", NULL, &core_seconds))
            total += core_seconds;
        for (size_t i = 0; i < count; i++) {
            gint64 seconds = MIN(span.end, bounds[i + 1]) - MAX(span.start, bounds[i]);

            if (seconds > 0)
                add_part(&usage[i], &span, total, seconds);
        }
    }
}

static void add_use(GArray *totals, struct user_total use)
{
    for (guint i = 0; i < totals->len; i++) {
        struct user_total *total = &g_array_index(totals, struct user_total, i);

        if (streq(total->name, use.name)) {
            total->core_seconds += use.core_seconds;
            return;
        }
    }
    g_array_append_val(totals, use);
}

static int most_first(gconstpointer a, gconstpointer b)
{
    const struct user_total *x = a, *y = b;

    return (x->core_seconds < y->core_seconds) - (x->core_seconds > y->core_seconds);
}

char *usage_top_users(GVariant *spans, time_t since)
{
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(struct user_total));
    GString *names = g_string_new(NULL);
    GVariantIter iter;
    struct past_span span;
    struct user_total use;

    g_variant_iter_init(&iter, spans);
    while (next_span(&iter, &span))
        while (span.end > since &&
               g_variant_iter_next(span.uses, "(&st)", &use.name, &use.core_seconds))
            add_use(totals, use);
    g_array_sort(totals, most_first);
    for (guint i = 0; i < totals->len && i <= TOP_USERS; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               i < TOP_USERS ? g_array_index(totals, struct user_total, i).name
                                             : "…");
    return g_string_free(names, FALSE);
}

time_t usage_last_presence(GVariant *spans, time_t before)
{
    static const char *const present[] = {"input", "screen", "terminal", NULL};
    GVariantIter iter;
    struct past_span span;
    time_t last = 0;

    g_variant_iter_init(&iter, spans);
    while (next_span(&iter, &span))
        if (span.end < before && g_strv_contains(present, span.reason))
            last = span.end;
    return last;
}
