/* What the tray keeps for each user, in slurm-yield/tray.conf under their configuration folder. */
#pragma once

#include <glib.h>

enum pref {
    PREF_NOTIFY,          /* 0: no notification but for a refused click */
    PREF_NOTIFY_ACTIVITY, /* 0: none when the cluster starts or stops */
    PREF_WELCOMED,
    PREF_AWAY_TOLD, /* a moment */
    PREF_REMINDED,  /* a moment */
    PREF_COUNT,
};

struct prefs {
    gint64 values[PREF_COUNT];
    char *path;
    GThreadPool *writer; /* a home folder on a slow network must not stall the menu */
};

void prefs_open(struct prefs *prefs, const char *config_folder);
/* Waits for what is not yet written. */
void prefs_close(struct prefs *prefs);
void prefs_set(struct prefs *prefs, enum pref pref, gint64 value);
