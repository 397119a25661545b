"""Logins, locks and terminals, with the real logind."""

import contextlib
import os
import shutil

import pytest

from cluster import stays, wait_for
from cluster.logind import Logind
from cluster.presence import A_WHILE, keeps_running, wait_paused, wait_resumed

LET_STRANGER_ACT = """
polkit.addRule(function(action, subject) {
    if (action.id.indexOf("org.slurmyield.") == 0 && subject.user == "stranger")
        return polkit.Result.YES;
});
"""


@pytest.fixture
def desktop(cluster):
    return cluster.desktop()


@pytest.fixture
def logind(desktop):
    return Logind(desktop)


def test_a_login_with_no_idle_source_is_not_lent(cluster, desktop, logind):
    desktop.start_display()
    desktop.start_agent()
    logind.log_in("nobody", role="greeter").activate()
    job = cluster.running_job()
    keeps_running(job, 1)

    login = logind.log_in("owner")
    wait_paused(desktop, job, "unwatched")
    doctor = desktop.syield("doctor", check=False)
    assert doctor.returncode == 1 and "slurm-yield-idle" in doctor.stdout
    desktop.start_reporter()
    wait_resumed(job)

    desktop.reporter.kill()
    job.wait_stopped()
    logind.daemon.restart()
    wait_paused(desktop, job, "unwatched")
    login.log_out()
    wait_resumed(job)


def test_a_remote_desktop_reports_and_ssh_may_not(cluster, desktop, logind):
    desktop.start_display()
    desktop.start_agent()
    job = cluster.running_job()
    logind.log_in("stranger", "tty", seat="")
    reporter = desktop.start_reporter("stranger")
    with desktop.typing():
        wait_for(lambda: "takes no report" in reporter.log())
        keeps_running(job, 1)
        logind.log_in("stranger", "x11", seat="")
        wait_paused(desktop, job, "input")
        job.stays_stopped(3)
    wait_resumed(job)


def test_one_of_two_users_typing_is_enough(cluster, desktop, logind):
    desktop.start_agent()
    displays = []
    for user, seat in ("owner", "seat0"), ("stranger", ""):
        logind.log_in(user, seat=seat)
        desktop.start_display()
        desktop.display.log_file.unlink()  # or the next display would be taken for this one
        desktop.start_reporter(user)
        displays.append(desktop.env["DISPLAY"])
    assert displays[0] != displays[1]
    job = cluster.running_job()
    with desktop.typing():
        wait_paused(desktop, job, "input")
        # The owner's display falls quiet meanwhile, and says so.
        desktop.run("xdotool", "key", "shift", env={"DISPLAY": displays[0]})
        job.stays_stopped(5)
    wait_resumed(job)


def test_whoever_sits_at_the_machine_is_its_owner(cluster, desktop, logind):
    desktop.start_agent("[node]\nowners =")
    job = cluster.running_job()
    logind.log_in("submitter", "tty", seat="")
    logind.log_in("stranger", "tty").activate()
    wait_for(lambda: desktop.syield("pause", user="stranger", check=False).returncode == 0)
    wait_paused(desktop, job, "choice")
    assert desktop.syield("auto", user="submitter", check=False).returncode == 1

    logind.log_in("owner", "tty").activate()
    wait_for(lambda: desktop.syield("auto", check=False).returncode == 0)
    assert desktop.syield("pause", user="stranger", check=False).returncode == 1
    wait_resumed(job)


def test_polkit_lets_someone_else_act(cluster, desktop):
    desktop.start_polkit(LET_STRANGER_ACT)
    desktop.start_agent()
    job = cluster.running_job()
    assert desktop.syield("pause", user="submitter", check=False).returncode == 1
    desktop.syield("pause", user="stranger")
    wait_paused(desktop, job, "choice")


@contextlib.contextmanager
def terminal(desktop, user, script):
    """A pseudo-terminal as sshd makes one. Gives its name, and the side that is typed on."""
    keys, line = os.openpty()
    path = os.ttyname(line)
    shutil.chown(path, user)
    desktop.spawn("shell", "sh", "-c", f"exec <{path} >{path}; {script}", user=user)
    try:
        yield path.removeprefix("/dev/"), keys
    finally:
        os.close(line)
        os.close(keys)


def type_line(keys):
    return os.write(keys, b"ls\n")


def test_typing_over_ssh_pauses_but_output_does_not(cluster, desktop, logind):
    desktop.start_agent()
    script = "while echo; do sleep 0.1; done & cat"
    with terminal(desktop, "owner", script) as (name, keys), \
            terminal(desktop, "stranger", script) as (other_name, other_keys):
        logind.log_in("owner", "tty", seat="", terminal=name)
        logind.log_in("stranger", "tty", seat="", terminal=other_name)
        job = cluster.running_job()
        wait_resumed(job)
        type_line(other_keys)
        keeps_running(job)

        wait_for(lambda: type_line(keys) and job.state() == "SUSPENDED")
        wait_paused(desktop, job, "terminal")
        wait_resumed(job)


@pytest.mark.parametrize("cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "linuxproc"])
def test_the_terminal_of_the_owners_job_is_not_presence(cluster, desktop):
    desktop.start_agent()
    job = cluster.running_job()
    typed = cluster.work / "typed"
    # This terminal is root's, and stands for one on the head node.
    srun = f"srun --chdir=/ --pty sh -c 'cat >{typed}'"
    with terminal(desktop, "root", f"setpriv --reuid=owner --regid=owner --init-groups {srun}") \
            as (_, keys):
        wait_for(typed.exists)
        stays(lambda: type_line(keys) and not job.stopped(), A_WHILE)
        assert "ls" in typed.read_text()
    with terminal(desktop, "owner", "cat") as (_, keys):
        wait_for(lambda: type_line(keys) and job.stopped())
