#include "agent/state/owners.h"

#include <grp.h>
#include <pwd.h>

#include "common/util.h"

void owners_configure(struct owners *owners, char *const *names)
{
    owners->names = names;
    owners->count = 0;
}

void owners_done(struct owners *owners)
{
    free(owners->verdicts);
}

void owners_seat(struct owners *owners, uid_t sitter)
{
    if (sitter != (uid_t)-1)
        owners->last_sitter = sitter;
}

bool owners_are_named(const struct owners *owners)
{
    return owners->names && owners->names[0];
}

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

static bool look_up(const struct owners *owners, uid_t uid)
{
    const struct passwd *user = getpwuid(uid);

    STRV_FOREACH (name, owners->names)
        if (user && (**name == '@' ? is_member(user, *name + 1) : streq(*name, user->pw_name)))
            return true;
    return false;
}

static bool include(struct owners *owners, uid_t uid, bool check_again)
{
    if (!owners_are_named(owners))
        return uid == owners->last_sitter;
    for (struct verdict *v = owners->verdicts; v < owners->verdicts + owners->count; v++)
        if (v->uid == uid)
            return v->owner = v->owner || (check_again && look_up(owners, uid));

    bool owner = look_up(owners, uid);
    APPEND(owners->verdicts, owners->count) = (struct verdict){uid, owner};
    return owner;
}

bool owners_include(struct owners *owners, uid_t uid)
{
    return include(owners, uid, false);
}

bool owners_include_now(struct owners *owners, uid_t uid)
{
    return include(owners, uid, true);
}
