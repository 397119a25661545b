#include "common/command/dispatch.h"
#include "common/util.h"
#include "pool/commands.h"

static const struct command commands[] = {
    {"generate", command_generate, BIT(OUT), 0, 0, "--out DIR",
     "Write the Slurm configuration that pool.conf asks for",
     "  syield-pool generate --out /etc/slurm\n"},
    {"check", command_check, 0, 0, 0, "", "Compare the cluster with pool.conf",
     "  syield-pool check\n"},
    {"run", command_run, 0, 0, 0, "", "Do what pool.conf asks for, until stopped",
     "  syield-pool --config new.conf run\n"},
};

int main(int argc, char **argv)
{
    static const struct program program = {
        .name = "syield-pool",
        .purpose = "Run a Slurm cluster's desktops from its head node",
        .examples = "  syield-pool status\n"
                    "  syield-pool set desk[01-05] hours.work Mon-Fri 8-18\n"
                    "  syield-pool hold desk03 --for 2h\n"
                    "  syield-pool why 4711\n",
        .commands = commands,
        .count = LENGTH(commands),
        .options = BIT(CONFIG),
        .misnomer = "resume",
        .meant = "release",
    };

    return dispatch(&program, argc, argv);
}
