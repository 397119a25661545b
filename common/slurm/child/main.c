/* slurm-yield-link: see protocol.h. */
#include <signal.h>
#include <stdarg.h>
#include <sys/prctl.h>

#include "common/slurm/child/child.h"

bool is_unanswered(int error)
{
    /* Below Slurm's own numbers are the system's, which come from the socket. */
    bool from_controller =
        error >= ESLURM_INVALID_PARTITION_NAME && error < ESLURMD_KILL_TASK_FAILED;

    return error != 0 && (!from_controller || error == ESLURM_IN_STANDBY_MODE);
}

bool fail(json_t *answer, const char *problem, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);

    AUTO_FREE char *clean = text_clean(text);
    json_object_set_new(answer, "problem", json_string(problem));
    json_object_set_new(answer, "error", json_string(clean));
    return false;
}

bool fail_call(json_t *answer, int error, const char *what)
{
    bool unreachable = is_unanswered(error) && error != SLURM_PROTOCOL_AUTHENTICATION_ERROR;

    return fail(answer, unreachable ? "controller-unreachable" : "slurm-refused", "Cannot %s: %s",
                what, slurm_strerror(error));
}

bool hostlist_has(const char *hostlist, const char *node)
{
    if (!hostlist)
        return false;
    __auto_type hosts = slurm_hostlist_create(hostlist);
    bool found = slurm_hostlist_find(hosts, node) >= 0;
    slurm_hostlist_destroy(hosts);
    return found;
}

static void serve(json_t *answer, json_t *request)
{
    const char *node = json_text(request, "node");
    const char *want = json_text(request, "want");
    const char *reason = json_text(request, "reason");
    json_t *bookings = json_object_get(request, "bookings");
    json_t *call = NULL;
    size_t index = 0;

    if (json_object_get(request, "hello")) {
        serve_hello(answer, json_text(request, "hello"));
        return;
    }
    json_object_set_new(answer, "jobs", json_array());
    if (want[0] && !serve_node(answer, node, want, reason[0] ? reason : AGENT_REASON))
        return;
    json_array_foreach (json_object_get(request, "jobs"), index, call)
        if (!serve_job(answer, node, call))
            return;
    if (bookings)
        serve_bookings(answer, node, bookings);
}

int main(void)
{
    const char *conf = getenv("SLURM_CONF");
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    /* An orphan that went on with its calls would act behind the back of the next agent. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* libslurm would wait a minute for the file to appear. */
    if (conf && access(conf, R_OK) < 0) {
        (void)fprintf(stderr, "Cannot read %s: %s\n", conf, strerror(errno));
        return EXIT_FAILURE;
    }
    slurm_init(NULL);

    while (getline(&line, &size, stdin) > 0) {
        json_auto_t *request = json_loads(line, 0, NULL);
        json_auto_t *answer = json_object();

        if (!request)
            return EXIT_FAILURE;
        serve(answer, request);
        if (json_dumpf(answer, stdout, JSON_COMPACT) < 0 || puts("") < 0 || fflush(stdout) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
