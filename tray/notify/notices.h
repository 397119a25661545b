/* When the owner is told what. Reads no clock and does no I/O of its own. */
#pragma once

#include "tray/model/command.h"
#include "tray/model/prefs.h"

/* A notice replaces the earlier one of its topic. */
enum topic {
    TOPIC_WELCOME,
    TOPIC_ACTIVITY,
    TOPIC_AWAY,
    TOPIC_CHOICE,
    TOPIC_TROUBLE,
    TOPIC_REQUEST,
    TOPIC_COUNT,
};

struct notice {
    enum topic topic;
    const char *summary; /* ours alone; NULL withdraws the topic's notice */
    const char *body;    /* plain text, which may be anyone's */
    const char *icon;
    enum command button;
};

struct notices {
    struct prefs *prefs;
    void (*show)(const struct notice *notice, void *data);
    void *data;

    bool welcomed;
    struct {
        bool known, told; /* told: the owner was last told that jobs run */
        time_t differs_since, finished;
        bool bursty; /* jobs came back soon after the last one finished */
    } activity;
    time_t warned_end;
    time_t reminded_of; /* when that choice was made */
    struct {
        const char *token, *told_token; /* interned */
        time_t since, told;
        bool showing;
    } trouble;
    time_t idle_since;
    unsigned stuck_jobs;
    time_t stuck_at;
};

/* After each change. Returns when to call it again if nothing changes, or TIME_NEVER. */
time_t notices_review(struct notices *notices, const struct status *status, time_t now);
void notices_choice_ended(struct notices *notices, const char *choice, const struct status *status,
                          time_t now);
void notices_job_stuck(struct notices *notices, guint32 id, const char *name, time_t now);
void notices_memory_freed(struct notices *notices, guint32 id, const char *name);

/* After each change. If the owner has just come back from an absence that they should hear of,
 * returns when they left; else 0. */
time_t notices_absence(struct notices *notices, const struct status *status, time_t now);
/* Whether "while you were away" may still be said today. Not before the welcome. */
bool notices_away_due(const struct notices *notices, time_t now);
void notices_tell_away(struct notices *notices, GVariant *spans, time_t left, time_t now);
