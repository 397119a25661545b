slurm-yield-tray(1)

# NAME

slurm-yield-tray - see what the cluster runs on this desktop, from the panel

# SYNOPSIS

*slurm-yield-tray* [*--window*]++
*slurm-yield-tray* *--help* | *--version*

# DESCRIPTION

Puts an icon in the panel that shows whether this desktop is lent to the Slurm
cluster. Its menu lists the jobs, and lets the owner keep the computer, lend it or
return to the automatic rules. Its window adds work hours, reservations, settings
and history. It raises a few notifications, which the window can turn off.

It starts with each desktop login, and one copy runs on a login's bus. It only
shows and forwards: *slurm-yield-agent*(8) decides, and jobs still pause for the
owner after the tray has quit.

The icon needs a panel with StatusNotifier or XEmbed support; GNOME needs its
AppIndicator extension. Without one, the launcher entry "Cluster Lending" opens the
window, which has every choice of the menu.

# OPTIONS

*-w*, *--window*
	Open the window, in the copy that already runs if there is one.

*-h*, *--help*
	Show the options.

*--version*
	Show the version.

# EXIT STATUS

0 after a quit or SIGTERM, or if a copy already runs; 1 if there is no display or no
system bus; 2 for wrong usage.

# ENVIRONMENT

*DBUS_SYSTEM_BUS_ADDRESS*
	The bus on which the agent is found.

*LANG*, *LANGUAGE*, *LC_TIME*
	The language (English, German or Spanish), and the form of dates and times.

# FILES

_$XDG_CONFIG_HOME/slurm-yield/tray.conf_
	Which notifications are on, and when the daily ones were last shown. Remove it
	to see the welcome again.

_/etc/xdg/autostart/slurm-yield-tray.desktop_
	Starts the tray. Leave its neighbour _slurm-yield-idle.desktop_ on: that is
	what reports the owner's return.

# SEE ALSO

*syield*(1), *slurm-yield-agent*(8)
