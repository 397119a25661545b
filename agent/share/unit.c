#include "agent/share/unit.h"

#include <fnmatch.h>

#include "agent/jobs/process.h"
#include "common/util.h"

/* Only root can make a cgroup this near the top, so no job can point us at the owner's. */
static bool is_slurms(const char *path)
{
    static const char *const patterns[] = {"/*.slice/*slurmstepd.scope", "/*.slice/slurmd*.service",
                                           "/slurm", "/slurm_*"};

    for (size_t i = 0; i < LENGTH(patterns); i++)
        if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
            return !starts_with(path, "/user.slice/");
    return false;
}

bool unit_find(struct unit *unit, pid_t pid)
{
    AUTO_FREE char *v1 = process_cgroup(pid, "cpu,cpuacct");
    AUTO_FREE char *path = v1 ? text_copy(v1) : process_cgroup(pid, "");
    const char *root = v1 ? CGROUP_ROOT "/cpu,cpuacct" : CGROUP_ROOT;

    while (path && path[0] && !is_slurms(path))
        *strrchr(path, '/') = '\0';
    if (!path || !path[0])
        return false;

    AUTO_FREE char *folder = text_format("%s%s", root, path);
    if (access(folder, W_OK) < 0 || !text_replace(&unit->folder, folder))
        return false;
    *strrchr(path, '/') = '\0';
    AUTO_FREE char *slice = path[0] ? text_format("%s%s", root, path) : NULL;
    text_replace(&unit->slice, slice);
    unit->v1 = v1 != NULL;
    return true;
}

void unit_forget(struct unit *unit)
{
    free(unit->folder);
    free(unit->slice);
    *unit = (struct unit){0};
}

usec_t unit_cpu(const struct unit *unit)
{
    char text[64];

    if (!unit->folder)
        return 0;
    file_read(text, sizeof text, "%s/%s", unit->folder, unit->v1 ? "cpuacct.usage" : "cpu.stat");
    return unit->v1 ? strtoull(text, NULL, 10) / 1000 : text_number_after(text, "usage_usec");
}

bool unit_holds(const struct unit *unit, const char *cgroup)
{
    const char *below = unit->folder && cgroup ? starts_with(cgroup, unit->folder) : NULL;

    return below && below[0] == '/';
}
