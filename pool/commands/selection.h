/* The nodes as Slurm has them, for the commands that ask once and exit. Those that return an int
 * give an exit code, and have said what is wrong. */
#pragma once

#include "common/slurm/child/child.h"

struct selection {
    node_info_msg_t *message;
    const node_info_t **nodes; /* by name */
    size_t count;
};

/* Says why a call failed, with what to look at. */
int slurm_failure(int error, const char *what);

/* `named` is a hostlist, in which a partition's name stands for its nodes; NULL for all. Needs
 * start_slurm(). */
int selection_load(struct selection *selection, const char *named);
void selection_done(struct selection *selection);
