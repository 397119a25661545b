slurm-yield-idle(1)

# NAME

slurm-yield-idle - tell slurm-yield-agent when a display is in use

# SYNOPSIS

*slurm-yield-idle* [*--help*] [*--version*]

# DESCRIPTION

*slurm-yield-idle* watches the display of one login. It tells *slurm-yield-agent*(8) when input
begins, when it has stopped, and whether a call or a film holds the screen on. It never learns which
key was pressed.

The desktop starts it at login. Under a window manager that ignores XDG autostart entries, or in a
remote desktop with a start-up script of its own, add *slurm-yield-idle &* to that script. While a
graphical login has neither this program nor input devices that the agent watches, the machine is
not lent.

It waits for the agent and for the system bus, finds them again when they restart, and ends with the
display. The agent takes reports from local and remote-desktop logins, and from the machine's owners.

On X it uses the SYNC and MIT-SCREEN-SAVER extensions. On Wayland it uses ext-idle-notify, KDE's
idle protocol or Mutter's IdleMonitor, whichever comes first.

# ENVIRONMENT

*WAYLAND_DISPLAY*, *DISPLAY*
	The display to watch. Where both are set, the first counts.

*DBUS_SYSTEM_BUS_ADDRESS*, *DBUS_SESSION_BUS_ADDRESS*
	Where to find the agent, and the desktop's own services.

# EXIT STATUS

*0*
	The display has gone, SIGTERM or SIGINT came, or another *slurm-yield-idle* watches the display.

*1*
	There is no display, or it does not tell its idle time.

*2*
	Wrong usage.

# SEE ALSO

*syield*(1), *slurm-yield-agent*(8), *slurm-yield-tray*(1)
