syield-pool(8)

# NAME

syield-pool - run a Slurm cluster's desktops from its head node

# SYNOPSIS

*syield-pool status* [_NODES_] [*--json* | *--week*]++
*syield-pool set* _NODES_ _KEY_ _VALUE_++
*syield-pool unset* _NODES_ _KEY_++
*syield-pool hold* _NODES_ [*--for* _SPAN_ | *--until* _TIME_]++
*syield-pool release* _NODES_++
*syield-pool why* _JOB_++
*syield-pool move* _JOB_ [*--yes*]++
*syield-pool* [*--config* _FILE_] *generate --out* _DIR_++
*syield-pool* [*--config* _FILE_] *check*++
*syield-pool* [*--config* _FILE_] *run*

# DESCRIPTION

syield-pool talks to Slurm alone. Settings and holds travel in each node's Extra,
and each desktop's report in its Comment. The site's own text in both is kept.

_NODES_ is a hostlist, such as desk[01-05],lab7, in which a partition's name
stands for its nodes. _SPAN_ and _TIME_ are as in *syield*(1). Asking for what
already holds is not an error.

Anyone may use *status*, *why*, *move*, *generate* and *check*. The rest takes
root, SlurmUser or an admin of Slurm.

# COMMANDS

*status*
	One line for each desktop: its state and until when, its running and paused
	jobs, the hours lent since Monday, its agent's version, whether what was set
	is pending or applied, and any trouble. *--week* shows the hours lent on
	each of the last seven days. Without _NODES_ it also counts each partition's
	nodes: free, busy, waking, asleep, with their owner, held and broken.

*set*, *unset*
	Change one of the settings in *slurm-yield-agent.conf*(5), or undo the
	change. The value is checked first, and reaches the agent within 90 seconds.
	It wins over the desktop's file, and loses to its owner's own setting. Keys
	that name a node, a user or a unit are refused.

*hold*
	Drain the nodes at once. Running jobs may finish. The owners see the hold,
	and cannot lift it.

*release*
	End a hold. Each agent then opens its node within 90 seconds, unless the
	owner needs the machine.

*why*
	Say whether a job is paused for a desktop's owner, and when that may end.

*move*
	Requeue your own paused job, so that it starts again elsewhere. It says
	what that loses, and asks, unless *--yes* is given.

*generate*
	Write into _DIR_ the fragment of slurm.conf and the job_submit.lua that
	pool.conf asks for, and say how to put them in force. It asks the controller
	for the nodes, and replaces only files that it wrote and nobody has edited.

*check*
	Compare the cluster with pool.conf. Say what differs and how to mend it, and
	exit with 1 if anything does.

*run*
	Stay in the foreground, usually as slurm-yield-pool.service, and do what
	pool.conf asks for. It also lifts the hold that Slurm leaves on a paused job
	when its desktop vanishes.

# POOL.CONF

It is written like *slurm-yield-agent.conf*(5). Each section is optional.

## [desktops NAME]

Where a listed node has no agent, *run* drains it and suspends its jobs when work
begins, and undoes both when work ends. It also gives every listed node the
feature desktop, and a weight that makes Slurm fill it last.

*nodes*
	A hostlist. Required.

*work*, *holidays*, *action*, *fit*
	As under [hours] in *slurm-yield-agent.conf*(5). The action cannot be share.

*evict_after*
	As under [pause] there.

## [group NAME]

A group that owns nodes, and may scavenge those of the others. Needs *generate*.

*nodes*, *members*
	A hostlist, and the Unix @groups that make up the group. Required.

*cores*
	Own so many cores of these nodes, which other groups may then list too.
	Needs slurmdbd.

## [margin PARTITION]

*run* keeps idle nodes powered on there, and powers down the rest. Needs
*generate*.

*idle*
	How many; or a range, such as 2-8, within which the number follows the load
	recorded at that hour of the week. Required.

*off_after*
	How long a surplus node idles before it is powered down. Default: 10min.

## [route]

What the submit filter changes. Needs *generate*.

*users*
	The users and @groups whose jobs are routed. Default: everyone.

*gpu*, *small*
	Pairs such as batch:gpu, of the partition asked for and the one that a GPU
	job gets instead, or that a small job gets as well.

*small_cpus*
	The most CPUs a node that a small job needs.

*batch_prefers*, *interactive_prefers*
	A node feature.

# SIGNALS

*run* reads pool.conf again on SIGHUP, and keeps the old one if the new has a
fault. On SIGTERM and SIGINT it undoes its drains, suspensions and reservations,
and exits. On SIGUSR2 it exits and leaves them for its next start.

# FILES

/etc/slurm-yield/pool.conf
	Need not exist. *--config* names another file, which must.

/var/lib/slurm-yield-pool
	What *run* has done. $STATE_DIRECTORY names another folder.

# EXIT STATUS

0 if done, 1 if refused or failed, 2 for wrong usage.

# SEE ALSO

*syield*(1), *slurm-yield-agent*(8), *slurm-yield-agent.conf*(5), *slurm-yield-wake*(8),
*scontrol*(1)
