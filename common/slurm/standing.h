/* What a node is to someone who wants to start a job on it now. */
#pragma once

#include <stdbool.h>

enum standing {
    STANDING_FREE,
    STANDING_BUSY,
    STANDING_WAKING,
    STANDING_ASLEEP,
    STANDING_DOZING, /* on its way down, and not to be woken before it is there */
    STANDING_OWNER,
    STANDING_HELD, /* drained or reserved by the admin */
    STANDING_BROKEN,
    STANDING_COUNT,
};
