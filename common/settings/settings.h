/* The settings in force on one desktop. docs/settings.md describes each. */
#pragma once

#include <stdbool.h>

#include "common/policy/action.h"
#include "common/time/calendar.h"

/* Either a part of what the machine has, or so many cores or bytes. */
struct amount {
    bool percent;
    double value;
};

enum stay_awake {
    STAY_AWAKE_AUTO,
    STAY_AWAKE_ALWAYS,
    STAY_AWAKE_JOBS,
    STAY_AWAKE_NEVER,
};

#define EVICT_AFTER_AUTO (USEC_NEVER - 1)

struct settings {
    struct {
        char *name;    /* NULL: found from Slurm */
        char **owners; /* users and @groups; NULL: whoever sits at the machine */
    } node;
    struct {
        enum action action;
        usec_t idle_after;
        usec_t admit_after; /* never less than idle_after */
    } input;
    struct {
        enum action action;
    } terminal, battery;
    struct {
        enum action action;
        struct amount above;
    } load;
    struct {
        enum action action;
        char **names;
    } programs;
    struct {
        enum action action;
        struct calendar calendar;
        bool fit;
    } hours;
    struct {
        unsigned cores;
        struct amount memory;
    } keep;
    struct {
        enum stay_awake stay_awake;
        bool may_sleep;
    } power;
    struct {
        usec_t evict_after;   /* a span, USEC_NEVER or EVICT_AFTER_AUTO */
        enum action gpu_jobs; /* ACTION_PAUSE or ACTION_EVICT */
    } pause;
    struct {
        char *unit; /* a systemd service, with its suffix; NULL: none */
    } guest;
};
