#include "agent/share/cpu.h"

#include <sys/param.h>

#include "agent/jobs/steps.h"
#include "agent/machine.h"
#include "agent/share/pressure.h"
#include "agent/share/rules.h"
#include "common/timer.h"

/* The parts of a full machine that jobs keep. A quota on the unit must also do for slurmd. */
#define STEPS_QUOTA 0.01
#define UNIT_QUOTA 0.015
#define PERIOD (100 * MSEC)
/* /proc/stat counts in hundredths of a second, which is too coarse for less. */
#define GLANCE (200 * MSEC)

struct reading {
    usec_t at; /* 0: none */
    usec_t left;
};

struct cpu {
    const struct share_host *host;
    sd_event_source *timer;
    struct pressure pressure;
    struct reading last;
    bool full;
    bool glancing; /* the slice has stalled, and the next reading tells why */
};

usec_t cpu_of_others(const struct unit *unit)
{
    struct machine_cpu machine = machine_cpu_read();

    /* Busy time is sampled, and falls short where a hypervisor drops ticks. Idle time is exact. */
    return clock_usec(CLOCK_MONOTONIC) * machine.count - machine.idle - unit_cpu(unit);
}

static double cpu_count(void)
{
    return machine_cpu_read().count;
}

static struct reading take_reading(const struct cpu *cpu)
{
    return (struct reading){clock_usec(CLOCK_MONOTONIC),
                            machine_cpu_read().idle + unit_cpu(cpu->host->unit)};
}

static void schedule(struct cpu *cpu)
{
    bool soon = cpu->glancing || (cpu->full && !is_lending(cpu->host->agent));

    timer_set(cpu->timer, soon ? cpu->last.at + GLANCE : next_tick(cpu->last.at + GLANCE));
}

static int on_timer(sd_event_source *source, usec_t usec, void *userdata)
{
    struct cpu *cpu = userdata;
    struct reading before = cpu->last;
    bool was_full = cpu->full;

    cpu->last = take_reading(cpu);
    double left =
        (double)(int64_t)(cpu->last.left - before.left) / (double)(cpu->last.at - before.at);
    cpu->full = cpu_is_full(left, cpu_count());
    cpu->glancing = false;
    schedule(cpu);
    if (cpu->full != was_full)
        cpu->host->refresh(cpu->host->userdata);
    return 0;
}

static void on_stall(void *userdata)
{
    struct cpu *cpu = userdata;

    if (cpu->full || cpu->glancing)
        return;
    cpu->last = take_reading(cpu);
    cpu->glancing = true;
    schedule(cpu);
}

static bool competes(const struct agent *agent, const struct job *job)
{
    return must_yield(agent, job) && !job->paused_since && !job_stopped_by_others(job);
}

static void want_quota(const struct share_host *host, const char *cgroup, double cpus)
{
    /* The kernel takes no quota under 1 ms, and no period over 1 s. */
    usec_t period = host->unit->v1 ? PERIOD : MIN(MAX(PERIOD, (usec_t)(MSEC / cpus)), SEC);
    unsigned quota = (unsigned)MAX(MSEC, cpus * (double)period);
    AUTO_FREE char *value =
        host->unit->v1 ? text_format("%u", quota) : text_format("%u %u", quota, (unsigned)period);

    overrides_want(host->overrides, cgroup, host->unit->v1 ? "cpu.cfs_quota_us" : "cpu.max", value);
}

/* On each step's tasks where they have a cgroup, so that slurmstepd is not held back. */
static void want_quotas(const struct share_host *host)
{
    AUTO_FREE const char **cgroups = NULL;
    const struct tasks *tasks = NULL;
    size_t count = 0;

    EACH_JOB (job, host->agent)
        for (size_t at = 0; job->here && !job->paused_since && !job_is_over(job) &&
                            (tasks = steps_next(host->agent->steps, job->id, &at));) {
            if (unit_holds(host->unit, tasks->cgroup))
                APPEND(cgroups, count) = tasks->cgroup;
            else if (host->unit->v1 || !host->agent->site.cgroups)
                want_quota(host, host->unit->folder, cpu_count() * UNIT_QUOTA);
        }
    for (size_t i = 0; i < count; i++)
        want_quota(host, cgroups[i], cpu_count() * STEPS_QUOTA / (double)count);
}

static const char *weight_file(const struct unit *unit)
{
    return unit->v1 ? "cpu.shares" : "cpu.weight";
}

/* Without a weight of their own the jobs could not be told from the services. */
static bool is_wanted(const struct share_host *host)
{
    const struct agent *agent = host->agent;
    bool any = false;
    char weight[16];

    EACH_JOB (job, agent)
        any = any || competes(agent, job);
    return any && host->unit->folder && jobs_give_way(&agent->decision, agent->settings) &&
           file_read(weight, sizeof weight, "%s/%s", host->unit->folder, weight_file(host->unit)) >
               0;
}

void cpu_update(struct cpu *cpu)
{
    const struct share_host *host = cpu->host;
    const struct unit *unit = host->unit;
    bool wanted = is_wanted(host);
    bool watch = wanted && unit->slice && !unit->v1 && !is_lending(host->agent);
    AUTO_FREE char *pressure = watch ? text_format("%s/cpu.pressure", unit->slice) : NULL;

    pressure_watch(&cpu->pressure, pressure);
    if (wanted)
        overrides_want(host->overrides, unit->folder, weight_file(unit), unit->v1 ? "2" : "1");
    if (!wanted || !unit->slice) {
        cpu->last.at = 0;
        cpu->full = cpu->glancing = false;
        timer_set(cpu->timer, USEC_NEVER);
        return;
    }

    if (cpu->full)
        want_quotas(host);
    else
        overrides_want(host->overrides, unit->slice, weight_file(unit), unit->v1 ? "10" : "1");
    if (cpu->last.at == 0)
        cpu->last = take_reading(cpu);
    schedule(cpu);
}

struct cpu *cpu_new(const struct share_host *host)
{
    struct cpu *cpu = NEW(struct cpu);

    cpu->host = host;
    cpu->timer = timer_new(host->agent->event, CLOCK_MONOTONIC, on_timer, cpu);
    /* Nothing in the slice has run for 300 ms out of 500. */
    cpu->pressure = (struct pressure){host->agent->event, "full 300000 500000", on_stall, cpu};
    return cpu;
}

void cpu_free(struct cpu *cpu)
{
    pressure_watch(&cpu->pressure, NULL);
    sd_event_source_unref(cpu->timer);
    free(cpu);
}
