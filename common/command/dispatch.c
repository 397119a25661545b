#include "common/command/dispatch.h"

#include <locale.h>

#include "common/command/output.h"
#include "common/explain.h"
#include "config.h"

static const char time_help[] =
    "SPAN is like 90s, 45min, 1h30min or 3 days.\n"
    "TIME is like 15:00, 3pm, tomorrow 9:00, Mon 08:00 or 2027-04-02T08:00.\n";

static void print_help(const struct program *program)
{
    printf("Usage: %s COMMAND [OPTION...]\n\n%s.\n\n", program->name, program->purpose);
    for (size_t i = 0; i < program->count; i++)
        printf("  %-9s %s\n", program->commands[i].name, program->commands[i].purpose);
    printf("\nExamples:\n%s\n%s\n"
           "The exit code is 0 if done, 1 if refused or failed, and 2 for wrong usage.\n"
           "\"%s COMMAND --help\" and \"man %s\" tell more.\n",
           program->examples, time_help, program->name, program->name);
}

static void print_command_help(const struct program *program, const struct command *command)
{
    printf("Usage: %s %s %s\n\n%s.\n\nExamples:\n%s", program->name, command->name, command->usage,
           command->purpose, command->examples);
    if (command->options & END)
        printf("\n%s", time_help);
    if (command->explain)
        command->explain();
}

static const struct command *find_command(const struct program *program, const char *name)
{
    AUTO_FREE const char **names = must(calloc(program->count, sizeof *names));

    for (size_t i = 0; i < program->count; i++) {
        if (streq(program->commands[i].name, name))
            return &program->commands[i];
        names[i] = program->commands[i].name;
    }

    const char *nearest =
        streq(name, program->misnomer) ? program->meant : nearest_name(names, program->count, name);
    if (nearest)
        usage_error("unknown command \"%s\"; did you mean %s?", name, nearest);
    else
        usage_error("unknown command \"%s\"", name);
    return NULL;
}

static int run(const struct program *program, const struct options *options)
{
    const char *name = options->command;
    bool help = options->given & BIT(HELP);

    if (options->given & BIT(VERSION)) {
        printf("%s " VERSION "\n", program->name);
        return EXIT_SUCCESS;
    }
    if (name && streq(name, "help")) {
        help = true;
        name = options->word_count > 0 ? options->words[0] : NULL;
    }
    if (help && !name) {
        print_help(program);
        return EXIT_SUCCESS;
    }

    const struct command *command = name ? find_command(program, name) : program->commands;
    if (!command)
        return EXIT_USAGE;
    if (help) {
        print_command_help(program, command);
        return EXIT_SUCCESS;
    }
    if (options_allow(options, program->options | command->options, command->name) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (options->word_count < command->least_words)
        return usage_error("%s needs %s", command->name, command->usage);
    if (options->word_count > command->most_words)
        return usage_error("%s does not expect \"%s\"%s", command->name,
                           options->words[command->most_words],
                           command->options & END ? "; give --for SPAN or --until TIME" : "");
    return command->run(options);
}

int dispatch(const struct program *program, int argc, char **argv)
{
    CLEANUP(options_release) struct options options = {0};

    /* For the width of characters in tables. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");

    int r = options_parse(&options, argc, argv);
    if (r == EXIT_SUCCESS)
        r = run(program, &options);
    if (fflush(stdout) != 0 || ferror(stdout))
        return failure("cannot write the output: %s", strerror(errno));
    return r;
}
