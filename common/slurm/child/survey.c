/* What the head node asks about many nodes at once. */
#include "common/slurm/child/child.h"
#include "common/slurm/report.h"

static json_t *describe(const node_info_t *node, const struct report *report)
{
    AUTO_FREE char *text = report_write(report, NULL);

    return json_pack("{sb sb so ss s[]}", "ours", node_closed_for(node, DESKTOPS_REASON), "closed",
                     node_is_closed(node), "orders", orders_read(node->extra), "report", text,
                     "jobs");
}

static void list_job(json_t *desktops, const slurm_job_info_t *record)
{
    uint32_t base = record->job_state & JOB_STATE_BASE;

    if ((base != JOB_RUNNING && base != JOB_SUSPENDED) || !record->nodes)
        return;

    __auto_type hosts = slurm_hostlist_create(record->nodes);
    for (char *name = NULL; (name = slurm_hostlist_shift(hosts)); free(name))
        json_array_append_new(json_object_get(json_object_get(desktops, name), "jobs"),
                              json_pack("{sI sb sI}", "id", (json_int_t)record_id(record),
                                        "suspended", base == JOB_SUSPENDED, "changed_at",
                                        (json_int_t)record->suspend_time));
    slurm_hostlist_destroy(hosts);
}

bool serve_desktops(json_t *answer, json_t *names)
{
    CLEANUP(free_nodes) node_info_msg_t *nodes = NULL;
    CLEANUP(free_jobs) job_info_msg_t *jobs = NULL;
    int error = slurm_outcome(slurm_load_node(0, &nodes, SHOW_ALL));
    bool with_jobs = false;

    if (error)
        return fail_call(answer, error, "read the nodes");

    json_auto_t *desktops = json_object();
    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];
        struct report report;

        if (!node->name || !json_object_get(names, node->name))
            continue;
        report_read(&report, node->comment);
        json_object_set_new(desktops, node->name, describe(node, &report));
        if (!report_is_agents(&report, time(NULL)))
            with_jobs |= node_is_busy(node) || report.paused > 0 || json_flag(names, node->name);
    }

    error = with_jobs ? slurm_outcome(slurm_load_jobs(0, &jobs, SHOW_ALL)) : 0;
    if (error)
        return fail_call(answer, error, "read the queue");
    for (uint32_t i = 0; jobs && i < jobs->record_count; i++)
        list_job(desktops, &jobs->job_array[i]);
    json_object_set(answer, "desktops", desktops);
    return true;
}

static bool rescue_from(json_t *answer, const char *node, const job_info_msg_t *jobs)
{
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        const slurm_job_info_t *record = &jobs->job_array[i];
        struct job_view view;

        /* Our note tells the hold that a suspension left from one that an admin meant. */
        if ((record->job_state & JOB_STATE_BASE) != JOB_PENDING || !record->admin_comment)
            continue;
        view_of(&view, record, node);
        if (!view.noted || !view.held)
            continue;

        json_auto_t *call = json_pack("{sI ss sb sb so}", "id", (json_int_t)record_id(record), "op",
                                      op_name(OP_RELEASE), "holds", true, "note", false, "view",
                                      view_to_json(&view));
        if (!serve_job(answer, node, call))
            return false;
    }
    return true;
}

/* When a node goes down, Slurm requeues its suspended jobs, but leaves them held. */
bool serve_rescue(json_t *answer, json_t *unused)
{
    CLEANUP(free_nodes) node_info_msg_t *nodes = NULL;
    CLEANUP(free_jobs) job_info_msg_t *jobs = NULL;
    int error = slurm_outcome(slurm_load_node(0, &nodes, SHOW_ALL));

    for (uint32_t i = 0; !error && i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];
        struct report report;

        if (!node->name || !report_read(&report, node->comment) || report.paused == 0 ||
            (!node_is_down(node) && report_is_alive(&report, time(NULL))))
            continue;
        if (!jobs)
            error = slurm_outcome(slurm_load_jobs(0, &jobs, SHOW_ALL));
        if (!error && !rescue_from(answer, node->name, jobs))
            return false;
    }
    return !error || fail_call(answer, error, "look for stranded jobs");
}
