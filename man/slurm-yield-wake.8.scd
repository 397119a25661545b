slurm-yield-wake(8)

# NAME

slurm-yield-wake - wake Slurm's nodes with Wake-on-LAN

# SYNOPSIS

*slurm-yield-wake* [*--ethers* _FILE_] [*--to* _ADDRESS_]... _NODES_

# DESCRIPTION

A *ResumeProgram* for slurm.conf. It looks up each node of the hostlist _NODES_ in
_/etc/ethers_, and sends its magic packet three times to UDP port 9 of the broadcast
address of each local IPv4 network. It needs no privilege. Errors also go to syslog.
A name in that file may be in any letter case, and may have a domain.

Slurm passes no options, so to use them name a script that calls this program.

# OPTIONS

*--ethers* _FILE_
	Read the hardware addresses from _FILE_.

*--to* _ADDRESS_
	Send there instead, such as to the broadcast address of a network behind a router.

# EXIT STATUS

0 if all packets were sent, 1 if a node is not listed or sending failed, 2 for bad usage.
The nodes that are listed are woken in any case.

# SEE ALSO

*syield-pool*(8), *ethers*(5), *slurm.conf*(5)
