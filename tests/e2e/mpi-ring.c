/* mpi-ring FOLDER JOB: the ranks add up their numbers lap after lap, and count the laps as
 * workload.py counts its steps, until FOLDER/JOB.finish exists. */
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* MPI's own waits spin. */
static void add_up(const long mine[2], long sums[2])
{
    MPI_Request request = MPI_REQUEST_NULL;

    MPI_Iallreduce(mine, sums, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int done = 0; !done; usleep(10000))
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    char path[PATH_MAX];
    long sums[2] = {0};
    long total = 0;
    long laps = 0;
    int rank = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    (void)snprintf(path, sizeof path, "%s/%s.%s.%d", argv[1], argv[2], getenv("SLURMD_NODENAME"),
                   getpid());
    int counter = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    (void)snprintf(path, sizeof path, "%s/%s.finish", argv[1], argv[2]);

    while (sums[1] == 0) {
        add_up((long[]){rank + 1, access(path, F_OK) == 0}, sums);
        total += sums[0];
        lseek(counter, 0, SEEK_SET);
        dprintf(counter, "%12ld", ++laps);
    }
    if (rank == 0)
        printf("ring %ld %ld\n", laps, total);
    return MPI_Finalize();
}
