/* bench-spin FILE [--boinc]: burns a core, and keeps its pid and the time of its latest
 * instruction in FILE. */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct stamp {
    int64_t pid, nsec;
};

/* A BOINC task suspends itself, in a handler that this call installs. */
static void join_boinc(void)
{
    void *library = dlopen("libboinc_api.so.7", RTLD_NOW);
    int (*boinc_init)(void) = library ? (int (*)(void))dlsym(library, "boinc_init") : NULL;

    if (!boinc_init)
        errx(EXIT_FAILURE, "%s", dlerror());
    if (boinc_init() != 0)
        errx(EXIT_FAILURE, "boinc_init failed");
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(EXIT_FAILURE, "usage: bench-spin FILE [--boinc]");
    if (argc > 2)
        join_boinc();

    int fd = open(argv[1], O_RDWR | O_CLOEXEC);
    volatile struct stamp *stamp =
        fd < 0 ? MAP_FAILED : mmap(NULL, sizeof *stamp, PROT_WRITE, MAP_SHARED, fd, 0);
    if (stamp == MAP_FAILED)
        err(EXIT_FAILURE, "%s", argv[1]);

    stamp->pid = getpid();
    for (struct timespec now; clock_gettime(CLOCK_MONOTONIC, &now) == 0;)
        stamp->nsec = now.tv_sec * 1000000000 + now.tv_nsec;
    return EXIT_FAILURE;
}
