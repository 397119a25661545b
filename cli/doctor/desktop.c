#include <sys/sysinfo.h>

#include "cli/agent.h"
#include "cli/doctor/doctor.h"
#include "cli/words.h"

#define POLKIT_PATIENCE (1 * SEC)
#define TRAY_PATIENCE (500 * MSEC)

static const char *source_fix(const char *source)
{
    static const char logind[] = "See that logind runs: \"systemctl status systemd-logind\".";
    static const char *const fixes[][2] = {
        {"reporter", "It starts with each desktop login: log in again, or run slurm-yield-idle."},
        {"evdev", "Plug in a keyboard, or let the agent's service open /dev/input."},
        {"battery", "On a laptop, install upower."},
        {"logins", logind},
        {"sleep", logind},
        {"stay-awake", logind},
    };

    for (size_t i = 0; i < LENGTH(fixes); i++)
        if (streq(fixes[i][0], source))
            return fixes[i][1];
    return "Read \"journalctl -u slurm-yield-agent\".";
}

void examine_presence(struct exam *exam)
{
    const json_t *source = NULL;
    size_t i = 0;

    if (!exam->agent)
        exam_note(exam, "idle-source", VERDICT_UNKNOWN, NULL, "Only the agent can tell");
    else if (!exam_relay(exam, "idle-source", "no-idle-source",
                         "Have that user log in again, or run slurm-yield-idle. Until then the "
                         "machine is not lent."))
        exam_note(exam, "idle-source", VERDICT_OK, NULL, "No desktop login goes unwatched");

    json_array_foreach (json_object_get(exam->agent, "Sources"), i, source) {
        const char *name = text_of(json_array_get(source, 0));
        bool works = json_is_true(json_array_get(source, 1));

        exam_note(exam, name, works ? VERDICT_OK : VERDICT_WARNING, works ? NULL : source_fix(name),
                  "%s", text_of(json_array_get(source, 2)));
    }
}

void examine_polkit(struct exam *exam)
{
    static const struct method enumerate = {
        "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
        "org.freedesktop.PolicyKit1.Authority", "EnumerateActions"};
    json_auto_t *results = bus_ask(sd_bus_open_system, &enumerate, "", POLKIT_PATIENCE, NULL);
    const json_t *action = NULL;
    size_t i = 0;

    json_array_foreach (json_array_get(results, 0), i, action)
        if (starts_with(text_of(json_array_get(action, 0)), "org.slurmyield.")) {
            exam_note(exam, "polkit", VERDICT_OK, NULL, "It can let in users who are not owners");
            return;
        }
    exam_note(exam, "polkit", VERDICT_WARNING,
              results ? "Copy org.slurmyield.policy to /usr/share/polkit-1/actions."
                      : "Install polkitd, or start it.",
              "polkit %s, so only root and the owners can make choices",
              results ? "does not know our actions" : "does not answer");
}

void examine_tray(struct exam *exam)
{
    static const struct method has_owner = {"org.freedesktop.DBus", "/org/freedesktop/DBus",
                                            "org.freedesktop.DBus", "NameHasOwner"};
    json_auto_t *results =
        bus_ask(sd_bus_open_user, &has_owner, "org.kde.StatusNotifierWatcher", TRAY_PATIENCE, NULL);

    if (json_is_true(json_array_get(results, 0)))
        exam_note(exam, "tray", VERDICT_OK, NULL, "This desktop can show the icon");
    else if (results && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
        exam_note(exam, "tray", VERDICT_WARNING,
                  "On GNOME, turn on the AppIndicator extension; elsewhere, add a status tray to "
                  "the panel. The launcher opens a window with the same choices.",
                  "This desktop has no status tray for the icon");
    else
        exam_note(exam, "tray", VERDICT_UNKNOWN,
                  "Run \"syield doctor\" without sudo, in a terminal on the desktop.",
                  "This is not a desktop login");
}

void examine_swap(struct exam *exam)
{
    struct sysinfo system = {0};

    sysinfo(&system);
    AUTO_FREE char *size = bytes_words((int64_t)system.totalswap * system.mem_unit);
    if (system.totalswap > 0)
        exam_note(exam, "swap", VERDICT_OK, NULL, "Paused jobs' memory can move to %s of swap",
                  size);
    else
        exam_note(exam, "swap", VERDICT_WARNING,
                  "Add a swap file as large as the memory that jobs may use; see swapon(8).",
                  "There is no swap, so paused jobs keep their memory from the owner");
}
