"""A virtual desktop with systemd, cgroup v2, logind, polkit and a keyboard."""
