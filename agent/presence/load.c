/* The CPU that is used outside the cluster's jobs.
 *
 * Only a scan of all processes tells whose the work is, and that is too dear for every tick. So a
 * tick takes a cheap upper bound, and scans only if that is high. When use looks high or has
 * jumped, a probe of three short windows follows at once: the middle one is longer than a spike,
 * so only lasting load fills all three. */
#include "agent/machine.h"
#include "agent/presence/processes.h"
#include "agent/presence/source.h"
#include "common/util.h"

/* As parts of load.above. */
#define CALM_BELOW 0.7
#define JUMP 0.25

#define CALM_FOR (15 * SEC)
#define CHANGE_GAP MINUTE
/* Load that comes in bursts can miss a short window, but counts once it lasts so many ticks. */
#define HIGH_TICKS 3

static const usec_t probe_windows[] = {350 * MSEC, 1100 * MSEC, 350 * MSEC};

struct reading {
    usec_t at; /* 0: none */
    usec_t cpu;
};

struct load {
    double above; /* in cores, like all use here */
    bool loaded;
    usec_t changed, last_busy;

    struct reading machine, scanned; /* at the last tick */
    double use;
    unsigned high_ticks;

    sd_event_source *probe;
    struct reading probed;
    size_t window;
};

/* Moves a reading on, and gives the use since. */
static double advance(struct reading *reading, usec_t cpu)
{
    struct reading old = *reading;

    *reading = (struct reading){clock_usec(CLOCK_MONOTONIC), cpu};
    return ((double)cpu - (double)old.cpu) / (double)(reading->at - old.at + 1);
}

static double upper_bound(struct presence *presence)
{
    struct load *load = presence->load;

    load->machine.cpu += processes_take_cluster_cpu(presence->processes);
    return advance(&load->machine, machine_cpu_read().busy);
}

static double scan(struct presence *presence, struct reading *reading)
{
    processes_scan(presence->processes);
    return advance(reading, processes_owner_cpu(presence->processes));
}

static void change(struct presence *presence, bool loaded, usec_t now)
{
    struct load *load = presence->load;

    load->loaded = loaded;
    load->changed = load->last_busy = now;
    load->high_ticks = 0;
    sd_event_source_set_enabled(load->probe, SD_EVENT_OFF);
    presence_update(presence);
}

static int on_probe(sd_event_source *timer, uint64_t due, void *userdata)
{
    struct presence *presence = userdata;
    struct load *load = presence->load;

    if (scan(presence, &load->probed) <= load->above)
        return 0;
    if (++load->window == LENGTH(probe_windows))
        change(presence, true, load->probed.at);
    else
        timer_set(timer, load->probed.at + probe_windows[load->window]);
    return 0;
}

static bool is_suspect(const struct load *load, double use)
{
    if (load->loaded)
        return use >= load->above * CALM_BELOW;
    return use > load->above || use > load->use + load->above * JUMP;
}

static void judge(struct presence *presence, bool suspect, usec_t now)
{
    struct load *load = presence->load;
    bool may_change = load->changed == 0 || now >= load->changed + CHANGE_GAP;

    if (suspect)
        load->last_busy = now;
    if (!may_change)
        return;
    if (load->loaded) {
        if (now >= load->last_busy + CALM_FOR)
            change(presence, false, now);
    } else if (load->high_ticks >= HIGH_TICKS) {
        change(presence, true, now);
    } else if (suspect) {
        load->probed = load->scanned;
        load->window = 0;
        timer_set(load->probe, load->probed.at + probe_windows[0]);
    }
}

static void tick(struct presence *presence, usec_t now)
{
    struct load *load = presence->load;
    bool first = load->machine.at == 0;
    bool exact = false;

    /* /proc/stat counts in hundredths of a second, which is too coarse for less. */
    if (!first && now < load->machine.at + TICK / 6)
        return;
    double use = upper_bound(presence);
    if (first)
        return;

    if (is_suspect(load, use)) {
        exact = load->scanned.at != 0;
        double scanned = scan(presence, &load->scanned);
        use = exact ? scanned : use;
    } else {
        load->scanned.at = 0;
    }
    bool suspect = load->scanned.at != 0 && is_suspect(load, use);
    load->high_ticks = exact && use > load->above ? load->high_ticks + 1 : 0;
    load->use = use;
    judge(presence, suspect, now);
}

static bool is_on(const struct presence *presence)
{
    return presence->settings->load.action != ACTION_LEND;
}

static void configure(struct presence *presence)
{
    struct load *load = presence->load;
    struct amount amount = presence->settings->load.above;
    double above =
        amount.percent ? amount.value / 100 * (double)machine_cpu_read().count : amount.value;

    if (is_on(presence) && above == load->above)
        return;
    /* What was judged by another threshold holds nobody to a minute's wait. */
    sd_event_source_set_enabled(load->probe, SD_EVENT_OFF);
    *load = (struct load){
        .above = above, .loaded = load->loaded && is_on(presence), .probe = load->probe};
}

static int start(struct presence *presence)
{
    presence->load = NEW(struct load);
    presence->load->probe = timer_new(presence->event, CLOCK_MONOTONIC, on_probe, presence);
    return 0;
}

static void stop(struct presence *presence)
{
    sd_event_source_unref(presence->load->probe);
    free(presence->load);
}

static void fill(struct presence *presence, struct signs *signs)
{
    signs->load = presence->load->loaded;
}

static bool check(const struct presence *presence, const char **remark)
{
    if (!is_on(presence)) {
        *remark = REMARK_OFF;
        return true;
    }

    bool works = presence->load->machine.at == 0 || presence->load->machine.cpu != 0;
    *remark = works ? "Follows the CPU use outside the jobs" : "/proc/stat cannot be read";
    return works;
}

const struct source load_source = {.name = "load",
                                   .start = start,
                                   .stop = stop,
                                   .configure = configure,
                                   .fill = fill,
                                   .wants_tick = is_on,
                                   .tick = tick,
                                   .check = check};
