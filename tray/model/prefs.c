#include "tray/model/prefs.h"

#include "common/log.h"

#define GROUP "tray"
#define FORMAT_VERSION 1

static const struct {
    const char *key;
    gint64 fallback;
} keys[PREF_COUNT] = {
    [PREF_NOTIFY] = {"notify", 1},     [PREF_NOTIFY_ACTIVITY] = {"notify_activity", 1},
    [PREF_WELCOMED] = {"welcomed", 0}, [PREF_AWAY_TOLD] = {"away_told", 0},
    [PREF_REMINDED] = {"reminded", 0},
};

static void write_file(gpointer data, gpointer path)
{
    g_autoptr(GKeyFile) file = data;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;

    g_mkdir_with_parents(folder, 0700);
    if (!g_key_file_save_to_file(file, path, &error))
        log_warning("Cannot save the tray's settings: %s", error->message);
}

void prefs_open(struct prefs *prefs, const char *config_folder)
{
    g_autoptr(GKeyFile) file = g_key_file_new();

    prefs->path = g_build_filename(config_folder, "slurm-yield", "tray.conf", NULL);
    prefs->writer = g_thread_pool_new(write_file, prefs->path, 1, FALSE, NULL);

    bool readable = g_key_file_load_from_file(file, prefs->path, G_KEY_FILE_NONE, NULL) &&
                    g_key_file_get_integer(file, GROUP, "version", NULL) == FORMAT_VERSION;

    if (!readable && g_file_test(prefs->path, G_FILE_TEST_EXISTS))
        log_warning("Ignoring %s: damaged, or not of version %d", prefs->path, FORMAT_VERSION);
    for (size_t i = 0; i < PREF_COUNT; i++) {
        g_autoptr(GError) error = NULL;
        gint64 value = g_key_file_get_int64(file, GROUP, keys[i].key, &error);

        prefs->values[i] = readable && !error ? value : keys[i].fallback;
    }
}

void prefs_close(struct prefs *prefs)
{
    g_thread_pool_free(prefs->writer, FALSE, TRUE);
    g_free(prefs->path);
}

void prefs_set(struct prefs *prefs, enum pref pref, gint64 value)
{
    if (prefs->values[pref] == value)
        return;
    prefs->values[pref] = value;

    GKeyFile *file = g_key_file_new();

    g_key_file_set_integer(file, GROUP, "version", FORMAT_VERSION);
    for (size_t i = 0; i < PREF_COUNT; i++)
        g_key_file_set_int64(file, GROUP, keys[i].key, prefs->values[i]);
    g_thread_pool_push(prefs->writer, file, NULL);
}
