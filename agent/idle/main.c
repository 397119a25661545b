/* slurm-yield-idle: tells the agent when this login's display has input. */
#include <errno.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "agent/idle/desktop.h"
#include "agent/idle/watcher.h"
#include "common/log.h"
#include "common/signals.h"
#include "config.h"

static const char usage[] =
    "Usage: slurm-yield-idle [--help] [--version]\n"
    "\n"
    "Tells slurm-yield-agent when this login's display is in use. The desktop starts it\n"
    "at login; where it does not, run `slurm-yield-idle &` from the session's start-up file.\n";

struct reporter {
    struct login login;
    const struct watcher *watcher;
    void *state;
};

/* From Linux 6.12, a task that asks for a short time slice takes the CPU from a job as it wakes,
 * with no privilege. Older kernels ignore the request. */
static void ask_for_short_slice(void)
{
    /* struct sched_attr, whose header clashes with the C library's. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_nsec, deadline_nsec, period_nsec;
    } attributes = {.size = sizeof attributes};

    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) < 0 ||
        attributes.policy != SCHED_NORMAL)
        return;
    attributes.runtime_nsec = 100000;
    (void)syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void on_quiet_after(usec_t quiet_after, void *userdata)
{
    struct reporter *reporter = userdata;

    reporter->watcher->watch(reporter->state, quiet_after);
}

static int open_watcher(struct reporter *reporter)
{
    const char *wayland = getenv("WAYLAND_DISPLAY");
    struct login *login = &reporter->login;

    if (sd_bus_open_user(&login->bus) >= 0) {
        int r = sd_bus_attach_event(login->bus, login->event, SD_EVENT_PRIORITY_NORMAL);
        if (r < 0 || (r = desktop_new(&login->desktop, login)) < 0)
            return r;
    }
    /* Never X in a Wayland login: Xwayland sees only the input that goes to X programs. */
    reporter->watcher = wayland && *wayland ? &wayland_watcher : &x11_watcher;
    return reporter->watcher->open(&reporter->state, login);
}

static int run(struct reporter *reporter)
{
    struct login *login = &reporter->login;
    int r = sd_event_default(&login->event);

    if (r < 0 || (r = signals_watch(login->event, (int[]){SIGTERM, SIGINT, 0}, NULL, NULL)) < 0 ||
        (r = link_new(&login->link, login->event, on_quiet_after, reporter)) < 0)
        return log_failure(r, "Cannot set up the event loop");

    r = open_watcher(reporter);
    if (r == -EALREADY) {
        log_info("Another slurm-yield-idle already watches this display");
        return 0;
    }
    if (r == -EOPNOTSUPP) {
        log_error("No display tells its idle time: check DISPLAY and WAYLAND_DISPLAY");
        return r;
    }
    if (r < 0)
        return log_failure(r, "Cannot watch the display");
    ask_for_short_slice();
    return sd_event_loop(login->event);
}

int main(int argc, char **argv)
{
    if (argc == 2 && streq(argv[1], "--help"))
        return fputs(usage, stdout) < 0;
    if (argc == 2 && streq(argv[1], "--version"))
        return puts("slurm-yield-idle " VERSION) < 0;
    if (argc > 1) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }

    /* The agent may have gone by the time we ring its doorbell. */
    (void)signal(SIGPIPE, SIG_IGN);

    struct reporter reporter = {0};
    int r = run(&reporter);

    if (reporter.watcher)
        reporter.watcher->close(reporter.state);
    desktop_free(reporter.login.desktop);
    sd_bus_close_unref(reporter.login.bus);
    link_free(reporter.login.link);
    sd_event_unref(reporter.login.event);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
