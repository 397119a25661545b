/* The part of `status` that counts each partition's nodes by their standing. */
#pragma once

#include "common/slurm/child/child.h"

/* [{"name", "free", "busy", "waking", "asleep", "owner", "held", "broken"}]. Slurm's error, or 0.
 */
int overview_load(json_t **ret, const node_info_msg_t *nodes);
void overview_print(const json_t *partitions);
