#include "agent/resident.h"

#include <malloc.h>
#include <sys/mman.h>

void stay_resident(void)
{
    /* Locked pages cannot be given back. */
    munlockall();
    malloc_trim(0);
    /* Not MCL_FUTURE, under which a limit on locked memory would make allocations fail. */
    (void)mlockall(MCL_CURRENT | MCL_ONFAULT);
}
