/* bench-margin: the table of docs/margin.md. */
#include "common/util.h"
#include "tests/bench/margin/replay.h"

#define SEEDS 10

int main(void)
{
    static const struct power_policy policies[] = {
        {"Always on"},
        {"`SuspendTime=600`", 600},
        {"`SuspendTime=3600`", 3600},
        {"`SuspendTime=14400`", 14400},
        {"`idle = 2`", 0, {{2, 2}, 10 * MINUTE}},
        {"`idle = 5`", 0, {{5, 5}, 10 * MINUTE}},
        {"`idle = 8`", 0, {{8, 8}, 10 * MINUTE}},
        {"`idle = 2-8`", 0, {{2, 8}, 10 * MINUTE}},
    };

    puts("| Policy | Mean wait | Jobs that waited | Node-hours powered | Boots |\n"
         "|---|--:|--:|--:|--:|");
    for (size_t i = 0; i < LENGTH(policies); i++) {
        double wait = 0, delayed = 0, hours = 0, boots = 0;

        for (unsigned seed = 0; seed < SEEDS; seed++) {
            struct replay_result week = replay(&policies[i], seed);

            wait += week.mean_wait / SEEDS;
            delayed += 100.0 * week.delayed / week.jobs / SEEDS;
            hours += week.node_hours / SEEDS;
            boots += (double)week.boots / SEEDS;
        }
        printf("| %s | %.0f s | %.0f %% | %.0f | %.0f |\n", policies[i].name, wait, delayed, hours,
               boots);
    }
    return EXIT_SUCCESS;
}
