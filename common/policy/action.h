#pragma once

/* From weakest to strongest. */
enum action {
    ACTION_LEND,
    ACTION_SHARE,
    ACTION_DRAIN,
    ACTION_PAUSE,
    ACTION_EVICT,
};

const char *action_name(enum action action);
/* An enum action, or -EINVAL. */
int action_from_name(const char *name);
