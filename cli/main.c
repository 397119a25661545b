#include "cli/commands.h"
#include "common/command/dispatch.h"
#include "common/util.h"

static const struct command commands[] = {
    {"status", command_status, BIT(JSON), 0, 0, "[--json]",
     "Show what the machine is doing, why, and for whom", "  syield status --json | jq .state\n"},
    {"pause", command_choose, END, 0, 0, END_USAGE,
     "Stop the jobs where they are; start no new ones",
     "  syield pause --for 2h\n  syield pause --until 5pm\n"},
    {"drain", command_choose, END, 0, 0, END_USAGE, "Let the jobs finish; start no new ones",
     "  syield drain --until tomorrow 9:00\n"},
    {"share", command_choose, END, 0, 0, END_USAGE, "Run jobs on what you leave unused",
     "  syield share --for 3h\n"},
    {"lend", command_choose, END, 0, 0, END_USAGE, "Run jobs even while you use the machine",
     "  syield lend --until Mon 08:00\n"},
    {"auto", command_auto, 0, 0, 0, "", "Go back to the automatic rules", "  syield auto\n"},
    {"reserve", command_reserve,
     END | BIT(FROM) | BIT(EJECT) | BIT(MINE) | BIT(LIST) | BIT(CANCEL) | BIT(JSON), 0, 1,
     "[--from TIME] (--for SPAN | --until TIME) [--eject] [--mine]\n"
     "       syield reserve --list [--json]\n"
     "       syield reserve --cancel [ID]",
     "Book the machine; before then, only jobs that fit start",
     "  syield reserve --from Fri 9:00 --until 17:00\n"
     "  syield reserve --for 3h --eject    send the jobs back to the queue too\n"
     "  syield reserve --for 1d --mine     let your own jobs start; Slurm names you\n"
     "  syield reserve --cancel            cancel them all\n"},
    {"eject", command_eject, BIT(YES), 0, ANY, "[JOB...] [--yes]",
     "Send jobs back to the queue; they lose unsaved work",
     "  syield eject                 all but your own, after asking\n"
     "  syield eject 4711 --yes\n"},
    {"config", command_config, BIT(JSON), 0, 0, "[--json]",
     "Show the settings, and where each came from", "  syield config\n"},
    {"set", command_set, 0, 2, ANY, "KEY VALUE", "Change a setting",
     "  syield set hours.work Mon-Fri 9am-5:30pm\n  syield set programs.names zoom, steam\n"},
    {"unset", command_unset, 0, 1, 1, "KEY", "Undo your change to a setting",
     "  syield unset hours.work\n"},
    {"history", command_history, BIT(LAST) | BIT(ALL) | BIT(JSON), 0, 0,
     "[--last SPAN] [--all] [--json]", "Show when the machine was lent, to whom, and why not",
     "  syield history --last 4 weeks\n  syield history --all    list every change\n"},
    {"doctor", command_doctor, BIT(JSON), 0, 0, "[--json]",
     "Check that everything works, and say how to mend what does not", "  syield doctor\n"},
};

int main(int argc, char **argv)
{
    static const struct program program = {
        .name = "syield",
        .purpose = "See what the cluster runs on this desktop, and take the machine back",
        .examples = "  syield pause --for 2h\n"
                    "  syield reserve --from tomorrow 9:00 --until 17:00\n"
                    "  syield set hours.work Mon-Fri 8-18\n",
        .commands = commands,
        .count = LENGTH(commands),
        .misnomer = "resume",
        .meant = "auto",
    };

    return dispatch(&program, argc, argv);
}
