#include "agent/jobs/process.h"

#include <dirent.h>

#include "common/util.h"

#define PF_KTHREAD 0x00200000

bool process_read(struct process *process, pid_t pid)
{
    enum {
        PARENT,
        GROUP,
        SESSION,
        TERMINAL,
        FLAGS = 5,
        CHILDREN_USER = 12,
        CHILDREN_SYSTEM,
        BORN = 18
    };
    long long fields[BORN + 1];
    char line[1024];

    file_read(line, sizeof line, "/proc/%d/stat", pid);
    char *name = strchr(line, '(');
    char *rest = strrchr(line, ')');
    if (!name || !rest || strlen(rest) < 4)
        return false;

    *process = (struct process){.state = rest[2]};
    (void)snprintf(process->name, sizeof process->name, "%.*s", (int)(rest - name - 1), name + 1);
    rest += 3;
    for (size_t i = 0; i < LENGTH(fields); i++)
        fields[i] = strtoll(rest, &rest, 10);
    process->parent = (pid_t)fields[PARENT];
    process->group = (pid_t)fields[GROUP];
    process->session = (pid_t)fields[SESSION];
    process->terminal = (dev_t)fields[TERMINAL];
    process->kernel = fields[FLAGS] & PF_KTHREAD;
    process->children_cpu = (uint64_t)(fields[CHILDREN_USER] + fields[CHILDREN_SYSTEM]);
    process->born = (uint64_t)fields[BORN];
    return true;
}

/* The whole of a file that holds no NUL, with the file closed again. NULL if it is empty. */
static char *read_text(const char *path)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t size = 0;

    if (file && getdelim(&text, &size, '\0', file) > 0)
        return text;
    free(text);
    return NULL;
}

void process_each_listed(const char *path, process_visitor visit, void *userdata)
{
    AUTO_FREE char *list = read_text(path);
    char *rest = list;

    for (long pid = 0; list && (pid = strtol(rest, &rest, 10)) > 0;)
        visit((pid_t)pid, userdata);
}

void process_each_child(pid_t pid, process_visitor visit, void *userdata)
{
    AUTO_FREE char *folder = text_format("/proc/%d/task", pid);
    struct dirent **threads = NULL;
    int count = scandir(folder, &threads, NULL, NULL);

    for (int i = 0; i < count; i++) {
        AUTO_FREE struct dirent *thread = threads[i];
        AUTO_FREE char *path = text_format("%s/%s/children", folder, thread->d_name);

        if (thread->d_name[0] != '.')
            process_each_listed(path, visit, userdata);
    }
    free(threads);
}

char *process_cgroup(pid_t pid, const char *controller)
{
    AUTO_FREE char *path = text_format("/proc/%d/cgroup", pid);
    AUTO_FREE char *mark = text_format(":%s:/", controller);
    AUTO_FREE char *lines = read_text(path);
    const char *found = lines ? strstr(lines, mark) : NULL;

    if (!found)
        return NULL;
    found += strlen(mark) - 1;
    return must(strndup(found, strcspn(found, "\n")));
}

uint32_t process_job(pid_t pid, const char *node)
{
    AUTO_FREE char *path = text_format("/proc/%d/environ", pid);
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *entry = NULL;
    size_t size = 0;
    uint32_t job = 0;
    bool on_node = false;

    while (file && getdelim(&entry, &size, '\0', file) > 0) {
        const char *id = starts_with(entry, "SLURM_JOB_ID=");
        const char *name = starts_with(entry, "SLURMD_NODENAME=");

        if (id)
            job = (uint32_t)strtoul(id, NULL, 10);
        if (name)
            on_node = !node || streq(name, node);
    }
    return on_node ? job : 0;
}

static bool in_job_cgroup(pid_t pid)
{
    AUTO_FREE char *v1 = process_cgroup(pid, "freezer");
    AUTO_FREE char *v2 = process_cgroup(pid, "");

    return (v1 && strstr(v1, "/slurm") && strstr(v1, "/job_")) ||
           (v2 && (strstr(v2, "slurmstepd.scope/") || strstr(v2, "/slurmd.service")));
}

bool process_in_job(pid_t pid)
{
    bool marked = in_job_cgroup(pid) || process_job(pid, NULL) != 0;
    struct process process;

    if (marked || !process_read(&process, pid))
        return true;
    while (process.parent > 0 && process_read(&process, process.parent))
        if (streq(process.name, "slurmstepd"))
            return true;
    return false;
}
