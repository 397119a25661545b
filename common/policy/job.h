/* All that is known of a job on this node: what Slurm says, and what we have done to it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/time/clock.h"

enum seen {
    SEEN_NOTHING, /* Slurm has not answered yet */
    SEEN_RUNNING,
    SEEN_SUSPENDED,
    SEEN_STOPPED,    /* by `scancel -s STOP` */
    SEEN_REQUEUEING, /* pending, while its last run is being ended */
    SEEN_PENDING,
    SEEN_ELSEWHERE, /* running on other nodes */
    SEEN_ENDED,
};

struct job_view {
    enum seen state;
    uint32_t restarts;
    time_t changed_at; /* its last suspend or resume, by the controller's clock */
    uid_t uid;
    char name[256], user[64];
    uint32_t cores, gpus, nodes;
    uint64_t memory;
    time_t run_time, running_since, time_limit; /* as on the bus */
    bool spans;                                 /* several nodes, or heterogeneous */
    bool requeueable;
    bool held;    /* by its priority alone, which is how a suspension leaves it */
    bool barred;  /* it has started, but `scontrol hold` forbids its next run */
    bool delayed; /* may not start yet */
    bool noted;   /* its comment tells the submitter of the pause */
};

enum cause {
    CAUSE_NONE,
    CAUSE_OWNER,
    CAUSE_OVERDUE,
    CAUSE_SLEEP,
    CAUSE_SHUTDOWN,
    CAUSE_MEMORY,
};

enum grip {
    GRIP_NONE,   /* whatever state it is in is not our doing */
    GRIP_FREEZE, /* stop it, and keep it stopped */
    GRIP_THAW,   /* run it, and keep it running against our own suspension */
};

enum job_op {
    OP_NONE,
    OP_LOOK,
    OP_SUSPEND,
    OP_RESUME,
    OP_REQUEUE,
    OP_MOVE,    /* requeue, if another node can start it now */
    OP_RELEASE, /* lift the hold and the delay that a requeue left */
    OP_EXTEND,
};

struct job_target {
    enum grip grip;
    enum job_op op;
    unsigned minutes; /* for OP_EXTEND */
    enum cause cause; /* why it should leave, also where it cannot */
    bool note;
};

#define LOOK_UNDER_WAY 1

struct job {
    uint32_t id;
    bool here;       /* it has steps on this node */
    bool own;        /* the owner's, and wholly here */
    bool may_be_own; /* the user database has yet to say */
    struct job_view view;
    usec_t look_at; /* when to ask Slurm again; 0: the view is not to be trusted */

    usec_t paused_since; /* 0 unless we hold it still */
    usec_t ending_since; /* when Slurm was first seen to be done with it */
    bool suspending;     /* a suspend was sent, and its fate is unknown */
    time_t suspended_at; /* view.changed_at of our last suspension */
    bool holds;          /* our suspension has zeroed its priority */
    bool requeued;       /* by us, and it may still be delayed */
    bool noted;          /* our note may be in its comment */
    enum cause eject;    /* asked for, and not yet done */
    bool told;           /* the owner knows that it cannot leave */
    usec_t wait_until;   /* Slurm needs until then to finish, or to get over, the last call */
    bool refused;        /* that call was turned down */
    usec_t doubt_until;  /* that call may still take effect, or be lost in a crash */
    usec_t move_at;      /* no other node had room; try again then */

    usec_t stalled_since; /* 0 unless it stands still while its time limit runs */
    usec_t lost;          /* such time before that */
    usec_t granted;       /* what we have added to its time limit */

    struct job_target target;
};

static inline bool job_view_is_fresh(const struct job *job)
{
    return job->look_at > LOOK_UNDER_WAY;
}

static inline bool job_is_over(const struct job *job)
{
    return job->view.state >= SEEN_REQUEUEING;
}

static inline bool job_suspended_by_us(const struct job *job)
{
    return job->view.state == SEEN_SUSPENDED && job->view.changed_at == job->suspended_at;
}

static inline bool job_stopped_by_others(const struct job *job)
{
    return job->view.state == SEEN_STOPPED ||
           (job->view.state == SEEN_SUSPENDED && !job_suspended_by_us(job));
}

static inline bool job_can_leave(const struct job *job)
{
    return job->view.requeueable && !job_stopped_by_others(job);
}

static inline usec_t job_lost(const struct job *job, usec_t now)
{
    return job->lost + (job->stalled_since ? now - job->stalled_since : 0);
}

/* Call after paused_since or the view has changed. */
static inline void job_count_stall(struct job *job, usec_t now)
{
    job->lost = job_lost(job, now);
    job->stalled_since = job->paused_since && job->view.state <= SEEN_RUNNING ? now : 0;
}
