#include <locale.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/explain.h"
#include "config.h"

#define END (BIT(FOR) | BIT(UNTIL))
#define END_USAGE "[--for SPAN | --until TIME]"
#define ANY SIZE_MAX

static const struct command {
    const char *name;
    int (*run)(const struct options *options);
    unsigned options;
    size_t least_words, most_words;
    const char *usage, *purpose, *examples;
} commands[] = {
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

static const char time_help[] =
    "SPAN is like 90s, 45min, 1h30min or 3 days.\n"
    "TIME is like 15:00, 3pm, tomorrow 9:00, Mon 08:00 or 2027-04-02T08:00.\n";

static void print_help(void)
{
    printf("Usage: syield COMMAND [OPTION...]\n\n"
           "See what the cluster runs on this desktop, and take the machine back.\n\n");
    for (size_t i = 0; i < LENGTH(commands); i++)
        printf("  %-9s %s\n", commands[i].name, commands[i].purpose);
    printf("\nExamples:\n"
           "  syield pause --for 2h\n"
           "  syield reserve --from tomorrow 9:00 --until 17:00\n"
           "  syield set hours.work Mon-Fri 8-18\n\n"
           "%s\n"
           "The exit code is 0 if done, 1 if refused or failed, and 2 for wrong usage.\n"
           "\"syield COMMAND --help\" and \"man syield\" tell more.\n",
           time_help);
}

static void print_command_help(const struct command *command)
{
    printf("Usage: syield %s %s\n\n%s.\n\nExamples:\n%s", command->name, command->usage,
           command->purpose, command->examples);
    if (command->options & END)
        printf("\n%s", time_help);
}

static const struct command *find_command(const char *name)
{
    const char *names[LENGTH(commands)];

    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (streq(commands[i].name, name))
            return &commands[i];
        names[i] = commands[i].name;
    }

    const char *nearest = streq(name, "resume") ? "auto" : nearest_name(names, LENGTH(names), name);
    if (nearest)
        usage_error("unknown command \"%s\"; did you mean %s?", name, nearest);
    else
        usage_error("unknown command \"%s\"", name);
    return NULL;
}

static int run(const struct options *options)
{
    const char *name = options->command;
    bool help = options->given & BIT(HELP);

    if (options->given & BIT(VERSION)) {
        puts("syield " VERSION);
        return EXIT_SUCCESS;
    }
    if (name && streq(name, "help")) {
        help = true;
        name = options->word_count > 0 ? options->words[0] : NULL;
    }
    if (help && !name) {
        print_help();
        return EXIT_SUCCESS;
    }

    const struct command *command = find_command(name ? name : "status");
    if (!command)
        return EXIT_USAGE;
    if (help) {
        print_command_help(command);
        return EXIT_SUCCESS;
    }
    if (options_allow(options, command->options, command->name) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (options->word_count < command->least_words)
        return usage_error("%s needs %s", command->name, command->usage);
    if (options->word_count > command->most_words)
        return usage_error("%s does not expect \"%s\"%s", command->name,
                           options->words[command->most_words],
                           command->options & END ? "; give --for SPAN or --until TIME" : "");
    return command->run(options);
}

int main(int argc, char **argv)
{
    CLEANUP(options_release) struct options options = {0};

    /* For the width of characters in tables. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");

    int r = options_parse(&options, argc, argv);
    if (r == EXIT_SUCCESS)
        r = run(&options);
    if (fflush(stdout) != 0 || ferror(stdout))
        return failure("cannot write the output: %s", strerror(errno));
    return r;
}
