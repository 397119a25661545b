#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "agent/service.h"
#include "agent/state/config.h"
#include "common/log.h"
#include "config.h"

static const char usage[] =
    "Usage: slurm-yield-agent [OPTION...]\n"
    "Lends this desktop to Slurm, and gives it back to its owner.\n"
    "\n"
    "  --config FILE   read FILE instead of " SYSCONFDIR "/slurm-yield/agent.conf\n"
    "  --check-config  check the settings, and exit\n"
    "  --dry-run       decide and log, but change nothing\n"
    "  --release       undo what a stopped agent has left, and exit\n"
    "  --help, --version\n"
    "\n"
    "Example: slurm-yield-agent --config new.conf --check-config\n";

static int check_config(const char *path)
{
    struct config *config = config_new(path, NULL);
    AUTO_FREE char *error = NULL;
    int r = config_read(config, &error);

    if (r < 0)
        log_error("%s", error);
    config_free(config);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void step_down(int signal)
{
    sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){0});
}

static void prepare_process(void)
{
    struct rlimit files;

    /* An agent that never rests would take a core from the owner, so it loses its priority. */
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = step_down, .sa_flags = SA_RESTART}, NULL);
    setrlimit(RLIMIT_RTTIME, &(struct rlimit){SEC, RLIM_INFINITY});
    /* The hand-back must not queue behind the jobs that it is to stop. */
    sched_setscheduler(0, SCHED_RR | SCHED_RESET_ON_FORK, &(struct sched_param){1});
    /* Each step takes two descriptors. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    (void)signal(SIGPIPE, SIG_IGN);
}

static int run(const struct options *options, char **argv)
{
    /* Found now: after an upgrade, /proc/self/exe is the old program. */
    AUTO_FREE char *program = installed_path("slurm-yield-agent");

    prepare_process();
    enum outcome outcome = service_run(options);
    if (outcome == OUTCOME_AGAIN) {
        execv(program, argv);
        log_failure(-errno, program);
    }
    return outcome == OUTCOME_DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"config", required_argument, NULL, 'c'},
        {"check-config", no_argument, NULL, 'k'},
        {"dry-run", no_argument, NULL, 'n'},
        {"release", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    struct options options = {0};
    bool check = false;

    for (int option = 0; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? usage : "slurm-yield-agent " VERSION "\n", stdout) < 0;
        if (option == '?')
            return EXIT_USAGE;
        options.config = option == 'c' ? optarg : options.config;
        options.dry_run |= option == 'n';
        options.release |= option == 'r';
        check |= option == 'k';
    }
    if (optind < argc || (options.dry_run && options.release)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    return check ? check_config(options.config) : run(&options, argv);
}
