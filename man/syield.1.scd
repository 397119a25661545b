syield(1)

# NAME

syield - see what the cluster runs on this desktop, and take the machine back

# SYNOPSIS

*syield* [*status*] [*--json*]++
*syield* *pause*|*drain*|*share*|*lend* [*--for* _SPAN_ | *--until* _TIME_]++
*syield auto*++
*syield reserve* [*--from* _TIME_] (*--for* _SPAN_ | *--until* _TIME_) [*--eject*] [*--mine*]++
*syield reserve* *--list* [*--json*] | *--cancel* [_ID_]++
*syield eject* [_JOB_...] [*--yes*]++
*syield set* _KEY_ _VALUE_ | *unset* _KEY_ | *config* [*--json*]++
*syield history* [*--last* _SPAN_] [*--all*] [*--json*]++
*syield doctor* [*--json*]++
*syield* [_COMMAND_] *--help* | *--version*

# DESCRIPTION

This desktop runs jobs of a Slurm cluster while its owner is away. *syield* shows
what it is doing, and overrides the automatic rules.

Anyone may use *status*, *config*, *reserve --list* and *doctor*. The other
commands are for root and the machine's owners, who need no password. Other users
need polkit's consent, and a process inside a cluster job is always refused.

# COMMANDS

*status*
	Show the state, its reason and its end, any problems, the jobs and the
	reservations. This is the default.

*pause*
	Stop the jobs where they are, and start no new ones. No work is lost.

*drain*
	Let the jobs finish on what you leave unused, and start no new ones.

*share*
	Run and start jobs on what you leave unused.

*lend*
	Run and start jobs even while you use the machine. This lifts reservations
	for its span.

*auto*
	End your choice, and any reservation that has begun.

Each of the four choices replaces the one before, and outlasts a reboot. With no
end given it lasts until *auto*; *lend* also ends when you next return from an
absence. Where *node.owners* is not set, a choice lasts 7 days at most.

*reserve*
	Book the machine, from now or *--from* a later time. Before then, only jobs
	that end in time start. Jobs that are still here when it begins are paused,
	or with *--eject* sent back to the queue. With *--mine* your own jobs may
	start in it, and Slurm shows your name to everyone.

	*--list* shows the reservations. *--cancel* ends the one with that _ID_, or
	all of them.

*eject*
	Send the given jobs, or all but your own, back to the queue. They start again
	from the beginning, so *eject* says how much work that loses, and asks first
	unless *--yes* (*-y*) is given. A job that Slurm cannot requeue stays, and the
	exit status is then 1. To keep new jobs away, *pause* first.

*config*
	Show each setting, and where its value came from.

*set*, *unset*
	Change a setting, or undo your change. *slurm-yield-agent.conf*(5) describes
	the keys.

*history*
	Show how long the machine was lent, the core-hours given and to whom, and
	what kept it from being lent: in all, for last night (20:00 to 06:00), and by
	day. Lent means the state lending or sharing. It covers today and the six
	days before, or the *--last* _SPAN_. The latest ten changes follow, or with
	*--all* every one.

	A year is kept. Where a week has more than 512 changes, or more than 96 once
	it is over five weeks old, like spans are joined: the totals stay
	true, and the times become approximate.

*doctor*
	Check each link from the desktop to Slurm, and say how to mend each failure.
	It answers within 5 seconds, and also works when the agent is down. A warning
	names something that works less well than it could, and does not change the
	exit status.

# TIMES

_SPAN_ is like *90s*, *45min*, *1h30min* or *3 days*, up to 366 days.

_TIME_ is like *15:00*, *3pm*, *tomorrow 9:00*, *Mon 08:00* or
*2027-04-02T08:00*. It is local unless it ends in *Z* or an offset. With no date
it is the next such time, counted for *--until* from *--from*. A day with no time
means its 00:00. Neither needs quotes.

# JSON

Moments are seconds since the epoch, spans are seconds, memory is bytes, and null
means none. Later versions may add members.

*status*
	*node*, *state*, *reason*, *detail*, *until*, *idle_seconds*; *choice* with
	*name*, *since* and *until*; *jobs*, each with *id*, *name*, *user*, *state*,
	*cores*, *memory*, *gpus*, *nodes*, *run_time*, *time_limit*, *requeueable*
	and *own*; *reservations*, each with *id*, *from*, *until*, *eject* and
	*mine*; *problems*, each with *token* and *message*.

*config*
	For each key: *value*, *origin* and *settable*.

*history*
	A period, which has *from*, *until*, *lent_seconds*, *core_seconds*, *users*
	and *kept_by*. It also holds the period *last_night*, a period for each of
	the *days*, and the *spans*, which end with the current one.

*doctor*
	*ok*, and *checks*, each with *name*, *result* (ok, warning, failed or
	unknown), *message* and *fix*.

# EXIT STATUS

0 if done, 1 if refused or failed, 2 for wrong usage.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off, unless it is empty.

*SLURM_CONF*
	The slurm.conf that *doctor* checks.

*DBUS_SYSTEM_BUS_ADDRESS*
	The bus on which the agent is found.

# EXAMPLES

```
syield pause --for 2h
syield reserve --from Fri 9:00 --until 17:00 --eject
syield set hours.work Mon-Fri 9am-5:30pm
syield history --last 4 weeks
```

# SEE ALSO

*slurm-yield-agent.conf*(5), *slurm-yield-agent*(8)
