#include "agent/machine.h"

#include <fcntl.h>

#include "common/util.h"

static struct machine_cpu parse_stat(char *text)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IOWAIT,
        FIELDS
    };
    usec_t fields[FIELDS] = {0};
    char *rest = text + (starts_with(text, "cpu") ? strlen("cpu") : 0);
    unsigned count = 0;

    for (size_t i = 0; i < LENGTH(fields); i++)
        fields[i] = strtoull(rest, &rest, 10) * SEC / (usec_t)sysconf(_SC_CLK_TCK);
    while ((rest = strchr(rest, '\n')) && starts_with(++rest, "cpu"))
        count++;
    return (struct machine_cpu){fields[USER] + fields[NICE] + fields[SYSTEM],
                                fields[IDLE] + fields[IOWAIT], count};
}

/* The file stays open in *fd, as finding it anew costs as much as reading it. */
static void read_again(int *fd, const char *path, char *text, size_t size)
{
    if (*fd < 0)
        *fd = open(path, O_RDONLY | O_CLOEXEC);

    ssize_t length = pread(*fd, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
}

struct machine_cpu machine_cpu_read(void)
{
    static char text[1 << 17]; /* the lines of a thousand CPUs */
    static struct machine_cpu last;
    static usec_t read_at;
    static int fd = -1;
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    if (now < read_at + MSEC)
        return last;
    read_again(&fd, "/proc/stat", text, sizeof text);
    read_at = now;
    last = parse_stat(text);
    return last;
}

struct meminfo meminfo_read(int *fd)
{
    char text[2048];

    read_again(fd, "/proc/meminfo", text, sizeof text);
    return (struct meminfo){
        text_number_after(text, "MemTotal:") << 10, text_number_after(text, "MemAvailable:") << 10,
        text_number_after(text, "SwapFree:") << 10, text_number_after(text, "Mlocked:") << 10};
}
