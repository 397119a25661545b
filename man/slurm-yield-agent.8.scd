slurm-yield-agent(8)

# NAME

slurm-yield-agent - lend a desktop to Slurm, and give it back to its owner

# SYNOPSIS

*slurm-yield-agent* [*--config* _FILE_] [*--check-config*] [*--dry-run*] [*--release*]

# DESCRIPTION

The agent runs as root beside slurmd, usually as slurm-yield-agent.service, and
stays in the foreground. When the owner needs the machine it stops the cluster's
jobs through the kernel, and then tells Slurm: it drains the node and suspends the
jobs, so that their time limits do not run. When the owner has left it undoes
both. It never changes a drain, suspension or reservation that it did not make.

*syield*(1) and the tray reach it on the system bus, as org.slurmyield.Agent1. It
opens no port. It works without logind, polkit or UPower; *syield doctor* says
what is then lost.

# OPTIONS

*--config* _FILE_
	Read the settings from _FILE_, which must exist.

*--check-config*
	Check the settings and exit: with 0, or with the file, line and cause of the
	fault.

*--dry-run*
	Log what would be done, and touch neither the jobs nor Slurm.

*--release*
	Undo what an agent that is no longer running left frozen, suspended, drained
	or reserved, and exit.

*--help*, *--version*
	Print the usage or the version, and exit.

# SIGNALS

*SIGHUP*
	Read the settings again. A file with a fault leaves the last good settings in
	force.

*SIGUSR2*
	Run the installed program in place of this one, with no gap in a pause. An
	upgrade sends it.

*SIGTERM*, *SIGINT*
	Release the jobs and the node, and exit. The owner's choice stays on disk, and
	holds again at the next start.

# ENVIRONMENT

*SLURM_CONF*
	Slurm's configuration.

*STATE_DIRECTORY*, *RUNTIME_DIRECTORY*
	The folders for what outlasts a reboot, and for what does not.

*DBUS_SYSTEM_BUS_ADDRESS*
	The system bus.

*TZ*
	The time zone of the work hours.

# FILES

/etc/slurm-yield/agent.conf
	The settings; see *slurm-yield-agent.conf*(5). It need not exist.

/var/lib/slurm-yield/
	The state folder: the owner's choices, reservations and settings, and a
	year of history in 54 weekly files.

# SEE ALSO

*syield*(1), *slurm-yield-agent.conf*(5), *slurmd*(8)
