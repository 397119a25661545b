/* Leaves the owner the CPU, the disk and the memory while jobs are here. docs/sharing.md tells how.
 * With no job here nothing is changed, and nothing is watched. */
#pragma once

struct agent;
struct share;

struct share *share_new(struct agent *agent);
/* Leaves everything as it is, for the next agent. */
void share_free(struct share *share);
/* Follows the jobs, the decision and the settings. Once the agent is stopping, puts all back. */
void share_update(struct share *share);
