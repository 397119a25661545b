"""The private cluster itself: other tests rely on what these show."""

import os
from pathlib import Path

import pytest

from cluster import Cluster, sandbox, wait_for
from cluster.job import check_result


@pytest.mark.parametrize("tracking", ["cgroup", "linuxproc"])
def test_a_job_is_seen_to_run_stop_and_finish(make_cluster, tracking):
    cluster = make_cluster(nodes=2, tracking=tracking)
    job = cluster.running_job("--nodelist=desk2", "--job-name=two words", workload=["--forks=1"])
    assert job.fields()["JobName"] == "two words"
    assert job.fields()["UserId"].startswith("submitter(")
    assert not job.stopped()
    with pytest.raises(AssertionError):
        job.stays_stopped(30)

    cluster.scontrol("suspend", job.id)
    job.wait_stopped()
    job.stays_stopped()
    assert job.state() == "SUSPENDED"
    assert len(job.pids("desk2")) == 2

    cluster.scontrol("resume", job.id)
    job.wait_progress()
    job.finish()


def test_a_wrong_result_is_noticed():
    with pytest.raises(AssertionError, match="wrong result"):
        check_result("result 3 00ff\n")


def test_a_frozen_job_leaves_nothing_behind():
    before = sandbox.descendants(1)
    with Cluster() as cluster:
        job = cluster.running_job()
        cluster.scontrol("suspend", job.id)
        job.wait_stopped()
    assert sandbox.descendants(1) == before
    assert not list(sandbox.hierarchy().glob("**/job_*"))
    assert not cluster.folder.exists()


@pytest.mark.parametrize("script, complaint", [
    ("exit 3", "exited with 3"),
    ("echo 'a.c:1:1: runtime error: overflow'", "sanitizer report"),
])
def test_a_program_of_ours_must_end_cleanly(script, complaint):
    with pytest.raises(AssertionError, match=complaint), Cluster() as cluster:
        ours = cluster.spawn("ours", "sh", "-c", script, clean_exit=True)
        wait_for(lambda: not ours.running())


def test_the_controller_keeps_its_jobs_over_a_restart(cluster):
    job = cluster.running_job()
    cluster.slurmctld.restart()
    cluster.slurmd["desk1"].restart()
    job.finish()


def test_the_desktop_has_a_closed_bus_polkit_and_a_panel(cluster):
    desktop = cluster.desktop()
    refused = desktop.run("dbus-send", "--system", "--print-reply", "--dest=org.freedesktop.DBus",
                          "/", "org.freedesktop.DBus.RequestName", "string:org.example.Name",
                          "uint32:0", user="stranger", check=False)
    assert "AccessDenied" in refused.stderr

    desktop.start_polkit(
        'polkit.addRule(function (_, who) { return who.user == "owner" ? "yes" : "no"; });')
    ask = "pkcheck --action-id org.freedesktop.login1.set-wall-message --process $$; echo $?"
    assert desktop.run("sh", "-c", ask, user="owner").stdout.split()[-1] == "0"
    assert desktop.run("sh", "-c", ask, user="stranger").stdout.split()[-1] == "1"

    desktop.start_display()
    desktop.start_session_bus()
    desktop.start_notifyd()
    desktop.start_panel()
    wait_for(lambda: desktop.run("xdotool", "search", "--onlyvisible", "--class", "xfce4-panel",
                                 check=False).stdout)


def test_the_machine_is_out_of_reach():
    assert not Path("/run/dbus").exists()
    assert Path("/proc/net/route").read_text().splitlines()[1:] == []
    assert os.uname().nodename == sandbox.HOST
