#include "common/command/dispatch.h"
#include "common/settings/keys.h"
#include "common/util.h"
#include "pool/commands/commands.h"

static void print_keys(void)
{
    printf("\nKEY is one of these, which slurm-yield-agent.conf(5) describes:\n");
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key->last_origin >= ORIGIN_POOL && !key->consent)
            printf("  %s\n", key->name);
}

static const struct command commands[] = {
    {"status", command_status, BIT(JSON) | BIT(WEEK), 0, 1, "[NODES] [--json | --week]",
     "Show the desktops: their state, jobs, lent hours and trouble",
     "  syield-pool status\n  syield-pool status desk[01-05] --week\n"},
    {"set", command_set, 0, 3, ANY, "NODES KEY VALUE", "Change a setting on the desktops",
     "  syield-pool set desk[01-05] hours.work Mon-Fri 8-18\n"
     "  syield-pool set lab input.idle_after 5min      a partition stands for its nodes\n",
     print_keys},
    {"unset", command_unset, 0, 2, 2, "NODES KEY", "Undo such a change",
     "  syield-pool unset desk03 hours.work\n", print_keys},
    {"hold", command_hold, END, 1, 1, "NODES " END_USAGE,
     "Start no new jobs there, whatever the owners choose",
     "  syield-pool hold desk03 --for 2h\n  syield-pool hold lab --until Mon 08:00\n"},
    {"release", command_release, 0, 1, 1, "NODES", "End a hold", "  syield-pool release lab\n"},
    {"why", command_why, 0, 1, 1, "JOB", "Explain why a job stands still, and until when",
     "  syield-pool why 4711\n"},
    {"move", command_move, BIT(YES), 1, 1, "JOB [--yes]",
     "Restart your paused job elsewhere; it loses unsaved work", "  syield-pool move 4711\n"},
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
