#include "cli/agent.h"
#include "cli/doctor/doctor.h"
#include "common/slurm/link.h"

#define FIX_CONFIG                                                                                 \
    "Copy the head node's slurm.conf here, or point SLURM_CONF at it, for the agent's service "    \
    "too. \"scontrol ping\" should then work."
#define FIX_NODE "Set node.name in agent.conf to this machine's NodeName; \"sinfo -N\" lists them."
#define FIX_UNREACHABLE                                                                            \
    "See that the network is up and that slurmctld runs on the head node: \"scontrol ping\"."
#define FIX_REFUSED                                                                                \
    "See that munged runs here with the head node's key, that the two clocks agree, and that the " \
    "agent runs as root."
#define FIX_LIBRARY                                                                                \
    "Build slurm-yield against the Slurm that slurmd comes from, with -Dslurm_prefix=DIR."

struct inquiry {
    sd_event *event;
    struct link *link;
    json_t *answer;
};

static void on_answer(json_t *answer, void *userdata)
{
    ((struct inquiry *)userdata)->answer = json_incref(answer);
}

static json_t *ask(struct inquiry *inquiry, json_t *request, usec_t deadline)
{
    usec_t now = clock_usec(CLOCK_MONOTONIC);

    inquiry->answer = NULL;
    link_ask(inquiry->link, must(request), deadline > now ? deadline - now : 0);
    while (!inquiry->answer && sd_event_run(inquiry->event, UINT64_MAX) >= 0)
        continue;
    return must(inquiry->answer);
}

static bool has_problem(const json_t *answer, const char *token)
{
    return streq(json_text(answer, "problem"), token);
}

static bool lacks_library(const json_t *hello)
{
    return json_flag(hello, "lost") && strstr(json_text(hello, "error"), "libslurm.so");
}

static void judge_config(struct exam *exam, const json_t *hello)
{
    if (lacks_library(hello))
        exam_note(exam, "slurm.conf", VERDICT_UNKNOWN, NULL, "That needs Slurm's library");
    else if (json_flag(hello, "lost"))
        exam_note(exam, "slurm.conf", VERDICT_FAILED, FIX_CONFIG, "It is missing or unusable: %s",
                  json_text(hello, "error"));
    else if (!exam_relay(exam, "slurm.conf", "slurm-config", FIX_CONFIG))
        exam_note(exam, "slurm.conf", VERDICT_OK, NULL, "Slurm's library accepts it");
}

static void judge_controller(struct exam *exam, const json_t *look)
{
    const char *error = json_text(look, "error");
    const char *stale = exam_problem(exam, "controller-unreachable");

    if (!look)
        exam_note(exam, "controller", VERDICT_UNKNOWN, NULL, "That needs slurm.conf and the node");
    else if (has_problem(look, "slurm-refused") && strstr(error, "denied") && geteuid() != 0)
        exam_note(exam, "controller", VERDICT_UNKNOWN, "Run \"sudo syield doctor\".",
                  "Slurm hides its nodes from you. %s", error);
    else if (has_problem(look, "slurm-refused"))
        exam_note(exam, "controller", VERDICT_FAILED, FIX_REFUSED, "%s", error);
    else if (strstr(error, "Zero Bytes")) /* libslurm's words for an answer it cannot decode */
        exam_note(exam, "controller", VERDICT_FAILED, FIX_REFUSED,
                  "slurmctld is there, but it and this machine do not accept each other. %s",
                  error);
    else if (*error && !has_problem(look, "node-unknown"))
        exam_note(exam, "controller", VERDICT_FAILED, FIX_UNREACHABLE,
                  "slurmctld cannot be reached: %s", error);
    else if (exam_relay(exam, "controller", "slurm-refused", FIX_REFUSED))
        return;
    else if (stale)
        exam_note(exam, "controller", VERDICT_WARNING,
                  "The agent keeps trying. If this stays, give it the same SLURM_CONF as yours.",
                  "slurmctld answers now, but the agent's last try failed: %s", stale);
    else
        exam_note(exam, "controller", VERDICT_OK, NULL,
                  "slurmctld answers, and accepts munge's key");
}

static void judge_node(struct exam *exam, const json_t *hello, const json_t *look)
{
    const json_t *node = json_object_get(look, "node"), *last = look ? look : hello;
    const char *name = json_text(hello, "node");

    if (has_problem(last, "node-unknown"))
        exam_note(exam, "node", VERDICT_FAILED, FIX_NODE, "%s", json_text(last, "error"));
    else if (exam_relay(exam, "node", "node-unknown", FIX_NODE))
        return;
    else if (!node)
        exam_note(exam, "node", VERDICT_UNKNOWN, NULL, "That needs the controller");
    else if (json_flag(node, "closed") && !json_flag(node, "ours"))
        exam_note(exam, "node", VERDICT_WARNING,
                  "Once that is settled, the admin can run \"scontrol update NodeName=NAME "
                  "State=RESUME\".",
                  "%s is %s, and not by the agent: %s", name, json_text(node, "state"),
                  json_text(node, "reason"));
    else
        exam_note(exam, "node", VERDICT_OK, NULL, "Slurm knows this machine as %s", name);
}

static void judge_library(struct exam *exam, const json_t *hello, const json_t *look)
{
    const char *ours = json_text(hello, "version");
    const char *theirs = json_text(json_object_get(look, "node"), "version");

    if (lacks_library(hello))
        exam_note(exam, "library", VERDICT_FAILED, FIX_LIBRARY, "%s", json_text(hello, "error"));
    else if (!*theirs)
        exam_note(exam, "library", VERDICT_UNKNOWN, NULL, "Slurm has not told slurmd's version");
    else if (!same_release(ours, theirs))
        exam_note(exam, "library", VERDICT_FAILED, FIX_LIBRARY,
                  "Built for Slurm %s, but slurmd is %s", ours, theirs);
    else
        exam_note(exam, "library", VERDICT_OK, NULL, "Built for Slurm %s; slurmd is %s", ours,
                  theirs);
}

static void judge_tracking(struct exam *exam, const char *tracking)
{
    static const char fix[] =
        "Set ProctrackType=proctrack/cgroup in slurm.conf, and restart Slurm's daemons.";

    if (exam_relay(exam, "tracking", "job-tracking",
                   "See that slurmd runs, and that the agent can read its spool folder and write "
                   "to its cgroups."))
        return;
    if (!*tracking)
        exam_note(exam, "tracking", VERDICT_UNKNOWN, NULL, "That needs slurm.conf and the node");
    else if (strstr(tracking, "cgroup"))
        exam_note(exam, "tracking", VERDICT_OK, NULL, "Jobs are in cgroups, and are frozen whole");
    else
        exam_note(exam, "tracking", VERDICT_WARNING, fix,
                  "With %s jobs are stopped by signals, which a daemon can escape", tracking);
}

static void judge_memory(struct exam *exam, const json_t *scheduled)
{
    if (!scheduled)
        exam_note(exam, "memory", VERDICT_UNKNOWN, NULL, "That needs slurm.conf and the node");
    else if (json_is_true(scheduled))
        exam_note(exam, "memory", VERDICT_OK, NULL, "Slurm schedules memory");
    else
        exam_note(
            exam, "memory", VERDICT_WARNING,
            "Set SelectTypeParameters=CR_Core_Memory in slurm.conf, and a RealMemory for this "
            "node that leaves the owner enough.",
            "Slurm does not schedule memory, so jobs may fill it");
}

void examine_slurm(struct exam *exam)
{
    struct inquiry inquiry = {0};

    sd_event_new(&inquiry.event);
    inquiry.link = link_new(must(inquiry.event), on_answer, &inquiry);

    json_auto_t *hello =
        ask(&inquiry, json_pack("{ss}", "hello", exam->node ? exam->node : ""), exam->deadline);
    json_auto_t *look = NULL;
    if (!json_object_get(hello, "problem"))
        look = ask(&inquiry, json_pack("{ss ss}", "node", json_text(hello, "node"), "want", "look"),
                   exam->deadline);
    link_free(inquiry.link);
    sd_event_unref(inquiry.event);

    judge_config(exam, hello);
    judge_controller(exam, look);
    judge_node(exam, hello, look);
    judge_library(exam, hello, look);
    judge_tracking(exam, json_text(hello, "tracking"));
    judge_memory(exam, json_object_get(hello, "schedules_memory"));
}
