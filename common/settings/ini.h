/* Reads settings files as people write them: in any letter case, with a BOM, CRLF, indentation,
 * quotes and trailing comments. */
#pragma once

#define MAX_VALUE 8192
#define MAX_FILE (1024 * 1024)

struct ini_entry {
    const char *section; /* in lower case; empty before the first heading */
    const char *label;   /* the "lab" of [desktops lab], as typed; else empty */
    const char *key;     /* in lower case */
    const char *value;   /* as typed, for value_parse() */
    int line;
};

/* Returns 0, or a negative errno with the cause in *error. */
typedef int (*ini_visit)(const struct ini_entry *entry, void *userdata, char **error);

/* Stops at the first fault, and gives "PATH:LINE: cause" in *error. */
int ini_read_file(const char *path, ini_visit visit, void *userdata, char **error);

/* A copy without the blanks around it, and with typographic quotes made plain. */
char *ini_trim(const char *text);
/* The same, and without the pair of quotes around it. */
char *ini_unquote(const char *text);
