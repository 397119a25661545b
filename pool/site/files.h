/* The files that `generate` writes. Each begins with a line by which it is known again. */
#pragma once

#define FILTER_FILE "job_submit.lua"
#define CHAINED_FILTER_FILE "slurm-yield.lua"
#define FRAGMENT_FILE "slurm-yield.conf"
#define GRES_FILE "slurm-yield-gres.conf"
#define QOS_FILE "slurm-yield-qos.sh"

enum authorship {
    FILE_MISSING,
    FILE_OURS,
    FILE_EDITED, /* ours once, and so the site's now */
    FILE_THEIRS,
};

/* NULL and errno if it cannot be read. */
char *file_text(const char *path);
/* `body` under its first line, which is a comment in the language of that file. */
char *file_signed(const char *path, const char *body);
enum authorship file_authorship(const char *path);
/* Slurm may read the file at any moment, so it is replaced in one step. */
int file_replace(const char *path, const char *text);
