/* One step on this node, and how it is kept in the grip that its job's target asks for. */
#pragma once

#include <systemd/sd-event.h>

#include "agent/jobs/freezer.h"
#include "common/policy/job.h"

struct step {
    char *socket; /* its name in the spool folder */
    struct tasks tasks;
    const struct freezer *freezer; /* NULL until it is known how to stop it */
    sd_event_source *exit;         /* of its slurmstepd */
    int watch;                     /* of tasks.control */

    enum grip grip;
    unsigned seen;  /* what the freezer last observed */
    bool unsure;    /* stopped or running, it may be so by a mistake of ours; Slurm will tell */
    bool left;      /* stopped by us, and left so because someone else has stopped its job */
    bool doomed;    /* let go to die */
    usec_t stirred; /* when something last happened to it that may have more to follow */
};

/* Does what the job's target asks, if that has changed. This is the hand-back: it is quick. */
void step_grip(struct step *step, struct job *job, usec_t now);
/* Undoes what others have done against the grip. True if Slurm should be asked what happened. */
bool step_enforce(struct step *step, const struct job *job, usec_t now);
/* The step has ended. */
void step_let_go(struct step *step);
/* When to call step_enforce() again, as no event will say so. */
usec_t step_next_check(const struct step *step, usec_t now);
