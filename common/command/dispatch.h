/* A program made of subcommands: finds the one that was typed, checks its usage, and runs it. */
#pragma once

#include <stdint.h>

#include "common/command/options.h"

#define END (BIT(FOR) | BIT(UNTIL))
#define END_USAGE "[--for SPAN | --until TIME]"
#define ANY SIZE_MAX

struct command {
    const char *name;
    int (*run)(const struct options *options); /* gives the exit code */
    unsigned options;
    size_t least_words, most_words;
    const char *usage, *purpose, *examples;
    void (*explain)(void); /* prints the rest of its help; may be NULL */
};

struct program {
    const char *name, *purpose, *examples;
    const struct command *commands; /* the first runs where none is typed */
    size_t count;
    unsigned options;             /* those that every command takes */
    const char *misnomer, *meant; /* a likely wrong word, and the command to suggest for it */
};

/* Gives the exit code. */
int dispatch(const struct program *program, int argc, char **argv);
