#include "common/policy/action.h"

#include "common/util.h"

static const char *const names[] = {
    [ACTION_LEND] = "lend",   [ACTION_SHARE] = "share", [ACTION_DRAIN] = "drain",
    [ACTION_PAUSE] = "pause", [ACTION_EVICT] = "evict",
};

const char *action_name(enum action action)
{
    return names[action];
}

int action_from_name(const char *name)
{
    return text_lookup(names, LENGTH(names), name);
}
