/* Slurm's hostlists, such as desk[01-05],lab7. Needs neither slurm.conf nor the controller. */
#pragma once

#include <stdbool.h>

#include "common/settings/values.h"

#define MAX_HOSTS 65536

struct hosts {
    char *ranged; /* as Slurm writes it */
    char **names; /* sorted, each once, and ending in NULL */
    size_t count;
};

/* An empty list is refused. */
int hosts_parse(const char *text, struct hosts *ret, char **error);
void hosts_done(struct hosts *hosts);
bool hosts_have(const struct hosts *hosts, const char *name);
/* Names or hostlists with commas between them, as one hostlist. Empty if there are none. */
char *hosts_ranged(const char *list);

extern const struct value_type value_hosts; /* struct hosts */
