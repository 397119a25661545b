#include "common/slurm/child/child.h"

#include <stdarg.h>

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

    return fail(answer, unreachable ? "controller-unreachable" : "slurm-refused", "Cannot %s: %s%s",
                what, slurm_strerror(error),
                error == SLURM_PROTOCOL_SOCKET_ZERO_BYTES_SENT ? " (do the munge keys match?)"
                                                               : "");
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

bool start_slurm(void)
{
    const char *conf = getenv("SLURM_CONF");

    /* libslurm would wait a minute for the file to appear. */
    if (conf && access(conf, R_OK) < 0) {
        (void)fprintf(stderr, "Cannot read %s: %s\n", conf, strerror(errno));
        return false;
    }
    slurm_init(NULL);
    return true;
}

void free_nodes(node_info_msg_t **nodes)
{
    for (uint32_t i = 0; *nodes && i < (*nodes)->record_count; i++) {
        slurm_xfree((void **)&(*nodes)->node_array[i].comment);
        slurm_xfree((void **)&(*nodes)->node_array[i].extra);
    }
    slurm_free_node_info_msg(*nodes);
    *nodes = NULL;
}

void free_jobs(job_info_msg_t **jobs)
{
    for (uint32_t i = 0; *jobs && i < (*jobs)->record_count; i++)
        slurm_xfree((void **)&(*jobs)->job_array[i].admin_comment);
    slurm_free_job_info_msg(*jobs);
    *jobs = NULL;
}
