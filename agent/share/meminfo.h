/* The machine's memory, in bytes. */
#pragma once

#include "common/util.h"

struct meminfo {
    uint64_t total; /* 0 if it cannot be read */
    uint64_t available, swap_free, locked;
};

static inline struct meminfo meminfo_read(void)
{
    char text[2048];

    file_read(text, sizeof text, "/proc/meminfo");
    return (struct meminfo){
        text_number_after(text, "MemTotal:") << 10, text_number_after(text, "MemAvailable:") << 10,
        text_number_after(text, "SwapFree:") << 10, text_number_after(text, "Mlocked:") << 10};
}
