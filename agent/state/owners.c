#include "agent/state/owners.h"

#include <grp.h>
#include <pwd.h>

#include "common/util.h"
#include "common/worker.h"

struct verdict {
    uid_t uid;
    bool owner, known, checking;
};

struct owners {
    owners_answered answered;
    void *userdata;
    char *names; /* each followed by a newline; NULL if there are none */
    uid_t last_sitter;
    struct verdict *verdicts;
    size_t count;
    size_t turn;   /* of the verdict last asked about */
    bool outdated; /* that question was put before the last owners_configure() */

    struct worker *worker;
    struct {
        uid_t uid;
        char *names;
        bool owner;
    } question; /* the worker's */
};

static bool is_member(const struct passwd *user, const char *name)
{
    const struct group *group = getgrnam(name);

    if (!group)
        return false;
    STRV_FOREACH (member, group->gr_mem)
        if (streq(*member, user->pw_name))
            return true;
    return group->gr_gid == user->pw_gid;
}

static void look_up(void *userdata)
{
    struct owners *owners = userdata;
    const struct passwd *user = getpwuid(owners->question.uid);
    char *rest = owners->question.names;
    bool owner = false;

    for (const char *name = NULL; user && !owner && (name = strtok_r(rest, "\n", &rest));)
        owner = *name == '@' ? is_member(user, name + 1) : streq(name, user->pw_name);
    owners->question.owner = owner;
}

/* In turn, so that one user's many calls keep no other waiting. */
static void ask_next(struct owners *owners)
{
    for (size_t left = owners->count; left > 0 && !worker_is_busy(owners->worker); left--) {
        owners->turn = (owners->turn + 1) % owners->count;
        if (!owners->verdicts[owners->turn].checking)
            continue;
        owners->outdated = false;
        owners->question.uid = owners->verdicts[owners->turn].uid;
        free(owners->question.names);
        owners->question.names = text_copy(owners->names ? owners->names : "");
        worker_start(owners->worker);
    }
}

static void on_looked_up(void *userdata)
{
    struct owners *owners = userdata;
    struct verdict *verdict = &owners->verdicts[owners->turn];
    bool news = !owners->outdated && (!verdict->known || verdict->owner != owners->question.owner);

    if (!owners->outdated)
        *verdict = (struct verdict){verdict->uid, owners->question.owner, .known = true};
    ask_next(owners);
    owners->answered(news, owners->userdata);
}

static struct verdict *find(const struct owners *owners, uid_t uid)
{
    for (size_t i = 0; i < owners->count; i++)
        if (owners->verdicts[i].uid == uid)
            return &owners->verdicts[i];
    return NULL;
}

struct owners *owners_new(sd_event *event, owners_answered answered, void *userdata)
{
    struct owners *owners = NEW(struct owners);

    *owners = (struct owners){answered, userdata, .last_sitter = (uid_t)-1};
    owners->worker = worker_new(event, look_up, on_looked_up, owners);
    return owners;
}

void owners_free(struct owners *owners)
{
    if (!owners)
        return;
    worker_free(owners->worker);
    free(owners->question.names);
    free(owners->verdicts);
    free(owners->names);
    free(owners);
}

void owners_configure(struct owners *owners, char *const *names)
{
    AUTO_FREE char *joined = NULL;

    STRV_FOREACH (name, names)
        text_append(&joined, "%s\n", *name);

    bool same = !text_replace(&owners->names, joined);
    for (struct verdict *v = owners->verdicts; v < owners->verdicts + owners->count; v++)
        *v = (struct verdict){v->uid, v->owner && same, v->known && same, joined || v->checking};
    owners->outdated = true;
    ask_next(owners);
}

bool owners_are_named(const struct owners *owners)
{
    return owners->names != NULL;
}

void owners_seat(struct owners *owners, uid_t sitter)
{
    if (sitter == (uid_t)-1)
        return;
    owners->last_sitter = sitter;
    /* So that the answer is there before their first click. */
    owners_include(owners, sitter);
}

uid_t owners_last_sitter(const struct owners *owners)
{
    return owners->last_sitter;
}

bool owners_include(struct owners *owners, uid_t uid)
{
    const struct verdict *verdict = find(owners, uid);

    if (!owners_are_named(owners))
        return uid == owners->last_sitter;
    if (verdict)
        return verdict->owner;
    owners_check_again(owners, uid);
    return false;
}

bool owners_know(const struct owners *owners, uid_t uid)
{
    const struct verdict *verdict = find(owners, uid);

    return !owners_are_named(owners) || (verdict && verdict->known);
}

void owners_check_again(struct owners *owners, uid_t uid)
{
    if (!owners_are_named(owners))
        return;
    if (!find(owners, uid))
        APPEND(owners->verdicts, owners->count) = (struct verdict){uid};
    find(owners, uid)->checking = true;
    ask_next(owners);
}

bool owners_are_checking(const struct owners *owners, uid_t uid)
{
    const struct verdict *verdict = find(owners, uid);

    return verdict && verdict->checking;
}
