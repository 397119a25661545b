/* Sums over the spans that the agent's GetHistory returns. */
#pragma once

#include <glib.h>
#include <time.h>

#define USAGE_SPANS_TYPE "a(xxsssa(st))"

struct usage {
    guint64 lent;         /* seconds in which jobs ran */
    guint64 offered;      /* seconds open to jobs, with none running */
    guint64 core_seconds; /* of all jobs together */
};

/* Fills in one usage for each period; bounds has count + 1 rising moments. */
void usage_sum(GVariant *spans, const time_t *bounds, struct usage *usage, size_t count);
/* The few users whose jobs ran most since then, as "ann, bob, …". */
char *usage_top_users(GVariant *spans, time_t since);
/* When the owner last used the machine before that moment, or 0. */
time_t usage_last_presence(GVariant *spans, time_t before);
