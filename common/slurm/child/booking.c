/* Makes the node's reservations in Slurm those of a list. Ours are known by their names, which
 * spell out what they are for, so one is never changed: only made or removed. */
#include <sys/param.h>

#include "common/slurm/child/child.h"

static char *name_of(json_t *booking, const char *prefix)
{
    char *name = text_format("%s%llx_%llx_%llx", prefix, json_number_at(booking, "from"),
                             json_number_at(booking, "until"), json_number_at(booking, "user"));

    if (json_number_at(booking, "cores"))
        text_append(&name, "_%lldcores", json_number_at(booking, "cores"));
    return name;
}

static bool is_wanted(const char *name, json_t *bookings, const char *prefix)
{
    json_t *booking = NULL;
    size_t index = 0;

    json_array_foreach (bookings, index, booking) {
        AUTO_FREE char *wanted = name_of(booking, prefix);

        if (streq(name, wanted))
            return true;
    }
    return false;
}

static const reserve_info_t *find(const char *name, const reserve_info_msg_t *present)
{
    for (uint32_t i = 0; i < present->record_count; i++)
        if (streq(present->reservation_array[i].name, name))
            return &present->reservation_array[i];
    return NULL;
}

/* To keep as many cores as the node has, or more, is to keep the node. Then *cores becomes 0. */
static int fit_cores(uint32_t *cores, const char *node)
{
    node_info_msg_t *nodes = NULL;
    int error = slurm_outcome(slurm_load_node_single(&nodes, (char *)node, SHOW_ALL));

    if (error)
        return error;
    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *info = &nodes->node_array[i];

        if (*cores + info->core_spec_cnt >= (uint32_t)info->sockets * info->cores)
            *cores = 0;
    }
    slurm_free_node_info_msg(nodes);
    return 0;
}

static int submit(resv_desc_msg_t *request)
{
    char *made = slurm_create_reservation(request);

    if (!made)
        return slurm_outcome(SLURM_ERROR);
#if SINCE_SLURM(26, 5)
    slurm_xfree((void **)&made);
#else
    free(made);
#endif
    return 0;
}

static int end_maintenance(char *name)
{
    resv_desc_msg_t request;

    slurm_init_resv_desc_msg(&request);
    request.name = name;
    request.flags = RESERVE_FLAG_NO_MAINT;
    return slurm_outcome(slurm_update_reservation(&request));
}

static int create(char *name, json_t *booking, const char *node)
{
    AUTO_FREE char *user = text_format("%lld", json_number_at(booking, "user"));
    /* Before 23.11 it is a list, with a count for each node. */
    uint32_t cores[2] = {(uint32_t)json_number_at(booking, "cores")};
    int error = cores[0] ? fit_cores(cores, node) : 0;
    resv_desc_msg_t request;

    if (error)
        return error;
    slurm_init_resv_desc_msg(&request);
#if SINCE_SLURM(23, 11)
    request.core_cnt = cores[0] ? cores[0] : NO_VAL;
#else
    request.core_cnt = cores[0] ? cores : NULL;
#endif
    request.name = name;
    request.node_list = (char *)node;
    request.users = user;
    request.start_time = MAX(json_number_at(booking, "from"), time(NULL));
    request.end_time = json_number_at(booking, "until");
    request.flags = RESERVE_FLAG_IGN_JOBS | RESERVE_FLAG_OVERLAP;
    if (request.end_time <= request.start_time)
        return 0;
    /* The owner's jobs find it unasked, and are neither killed nor held when it ends. */
    if (!streq(user, "0"))
        request.flags |= RESERVE_FLAG_MAGNETIC | RESERVE_FLAG_FLEX | RESERVE_FLAG_NO_HOLD_JOBS;

    error = submit(&request);
    /* Slurm takes no cores from a drained node, but for maintenance. */
    if (error == ESLURM_NODES_BUSY && cores[0]) {
        request.flags |= RESERVE_FLAG_MAINT;
        error = submit(&request);
        return error ? error : end_maintenance(name);
    }
    /* Newer controllers have no number for a user whom they do not know. */
    return error == SLURM_ERROR && !streq(user, "0") ? ESLURM_USER_ID_MISSING : error;
}

static int cancel(const reserve_info_t *reservation)
{
    int error = slurm_outcome(
        slurm_delete_reservation(&(reservation_name_msg_t){.name = reservation->name}));
    resv_desc_msg_t request;

    if (error != ESLURM_RESERVATION_BUSY)
        return error == ESLURM_RESERVATION_INVALID ? 0 : error;
    if (reservation->end_time <= time(NULL))
        return 0;

    /* One that the owner's jobs still run in can only be ended. Slurm removes it after them. */
    slurm_init_resv_desc_msg(&request);
    request.name = reservation->name;
    request.end_time = MAX(time(NULL), reservation->start_time + 1);
    return slurm_outcome(slurm_update_reservation(&request));
}

static int reconcile(json_t *answer, const reserve_info_msg_t *present, const char *node,
                     json_t *bookings)
{
    AUTO_FREE char *prefix = text_format("slurm-yield_%s_", node);
    json_t *booking = NULL;
    size_t index = 0;
    int error = 0;

    /* The new ones first, so that no job slips in between. */
    json_array_foreach (bookings, index, booking) {
        AUTO_FREE char *name = name_of(booking, prefix);
        const reserve_info_t *found = find(name, present);
        int failed = found ? 0 : create(name, booking, node);

        /* Left by a create() that was cut short. */
        if (found && (found->flags & RESERVE_FLAG_MAINT) && json_number_at(booking, "cores"))
            failed = end_maintenance(name);
        /* For single cores, newer controllers do not honour IGNORE_JOBS. */
        if (failed == ESLURM_NODES_BUSY && json_number_at(booking, "cores"))
            json_object_set_new(answer, "cores_busy", json_true());
        else if (failed)
            error = failed;
        if (is_unanswered(error))
            break;
    }
    for (uint32_t i = 0; i < present->record_count && !is_unanswered(error); i++) {
        const reserve_info_t *reservation = &present->reservation_array[i];

        if (starts_with(reservation->name, prefix) && hostlist_has(reservation->node_list, node) &&
            !is_wanted(reservation->name, bookings, prefix)) {
            int failed = cancel(reservation);
            error = failed ? failed : error;
        }
    }
    return error;
}

/* The longest finite MaxTime among the node's partitions, in seconds. */
static int find_max_time(json_t *answer, const char *node)
{
    partition_info_msg_t *partitions = NULL;
    json_int_t minutes = 0;
    int error = slurm_outcome(slurm_load_partitions(0, &partitions, SHOW_ALL));

    if (error)
        return error;
    for (uint32_t i = 0; i < partitions->record_count; i++) {
        const partition_info_t *partition = &partitions->partition_array[i];

        if (partition->max_time != INFINITE && hostlist_has(partition->nodes, node))
            minutes = MAX(minutes, partition->max_time);
    }
    slurm_free_partition_info_msg(partitions);
    json_object_set_new(answer, "max_time", json_integer(minutes * 60));
    return 0;
}

bool serve_bookings(json_t *answer, const char *node, json_t *bookings)
{
    reserve_info_msg_t *present = NULL;
    int error = find_max_time(answer, node);

    if (!error)
        error = slurm_outcome(slurm_load_reservations(0, &present));
    if (!error)
        error = reconcile(answer, present, node, bookings);
    slurm_free_reservation_info_msg(present);
    if (error)
        return fail_call(answer, error, "reserve the node");
    json_object_set_new(answer, "booked", json_true());
    return true;
}
