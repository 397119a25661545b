/* slurm-yield-link: see protocol.h. */
#include <signal.h>
#include <sys/prctl.h>

#include "common/slurm/child/child.h"

/* The head node's requests, which are about no one node. */
static const struct {
    const char *key;
    bool (*serve)(json_t *answer, json_t *argument);
} surveys[] = {
    {"desktops", serve_desktops},
    {"rescue", serve_rescue},
    {"power", serve_power},
    {"ranks", serve_ranks},
};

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
    for (size_t i = 0; i < LENGTH(surveys); i++) {
        json_t *argument = json_object_get(request, surveys[i].key);

        if (argument && !surveys[i].serve(answer, argument))
            return;
    }
    if (want[0] && !serve_node(answer, node, want, reason[0] ? reason : AGENT_REASON,
                               json_string_value(json_object_get(request, "report"))))
        return;
    /* The head node planned these before it knew that the node has an agent. */
    if (json_flag(answer, "superseded") && json_flag(request, "in_charge"))
        return;
    json_array_foreach (json_object_get(request, "jobs"), index, call)
        if (!serve_job(answer, node, call))
            return;
    if (bookings)
        serve_bookings(answer, node, bookings);
}

int main(void)
{
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    /* An orphan that went on with its calls would act behind the back of the next agent. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!start_slurm())
        return EXIT_FAILURE;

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
