/* The CPU and the memory of the whole machine. */
#pragma once

#include <stdint.h>

#include "common/time/clock.h"

/* Since the boot, over all CPUs. All is 0 if it cannot be read. */
struct machine_cpu {
    usec_t busy, idle; /* interrupts are in neither: they are no process's work */
    unsigned count;    /* of those online */
};

/* In bytes. All is 0 if it cannot be read. */
struct meminfo {
    uint64_t total, available, swap_free, locked;
};

/* For the event loop alone. The callers of one tick share a reading. */
struct machine_cpu machine_cpu_read(void);
/* *fd begins as -1, and is left open for the next reading. Threads that shared one would wait for
 * each other. */
struct meminfo meminfo_read(int *fd);
