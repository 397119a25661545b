#pragma once

/* Gives back the heap that is free, and locks in RAM what the agent has used so far, so that a
 * hand-back never waits for the disk. Without CAP_IPC_LOCK it does only the former. */
void stay_resident(void);
