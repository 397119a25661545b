"""`syield-pool run`: work hours for the desktops that have no agent."""

import signal
import time

import pytest

from cluster import stays, wait_for
from cluster.head import Head, start_on_first

EVENING = "[desktops lab]\nnodes = desk[1-3]\n"
WORK = EVENING + "work = Mon-Sun 00:00-24:00\n"


def started(cluster, config):
    head = Head(cluster, config)
    head.start()
    return head


@pytest.mark.timeout(300)
def test_jobs_are_suspended_in_the_morning_and_resumed_in_the_evening(cluster):
    job = cluster.running_job("--time=10")
    # Work hours count whole minutes, so they end by the clock, and begin by a reload.
    head = started(cluster, EVENING)
    head.wait(state="lending", running=1, agentless=True, trouble=[])
    end = (int(time.time()) + 85) // 60 * 60
    head.reload(EVENING + "work = Mon-Sun {}-{}".format(
        *(time.strftime("%H:%M", time.localtime(moment)) for moment in (end - 3600, end))))
    job.wait_stopped()
    assert job.state() == "SUSPENDED"
    waiting = cluster.submit()
    head.wait(state="paused", until=end, paused=1)
    assert "may go on at" in head.pool("why", job.id, user="submitter").stdout
    assert waiting.state() == "PENDING"

    job.wait_state("RUNNING", timeout=120)
    assert time.time() >= end
    waiting.wait_progress()
    job.finish()
    assert (job.fields()["Restarts"], job.fields()["TimeLimit"]) == ("0", "00:10:00")


def test_a_crash_an_upgrade_and_a_dead_controller_change_nothing_and_a_stop_undoes_all(cluster):
    job, others = cluster.running_job(), cluster.running_job()
    cluster.scontrol("suspend", others.id)
    head = started(cluster, WORK)
    job.wait_stopped()
    head.service.signal(signal.SIGUSR2)
    assert head.service.wait() == 0
    cluster.slurmctld.stop()
    head.service.start()
    wait_for(lambda: "Cannot read the nodes" in head.service.log(), timeout=60)
    head.service.kill()
    head.service.start()
    cluster.slurmctld.start()
    cluster.scontrol("update", "NodeName=desk1", "Comment=wiped")
    head.wait(state="paused", paused=1, timeout=60)
    assert job.stopped() and cluster.drained()

    head.reload("[desktops lab]\nwrok = 8-9")
    wait_for(lambda: "pool.conf:2: unknown key \"wrok\"; did you mean work?" in head.service.log())
    head.configure(WORK)
    head.service.stop()
    job.wait_progress()
    assert not cluster.drained() and others.state() == "SUSPENDED"
    assert head.status()["trouble"] == ["service-stopped"]


@pytest.mark.cluster(nodes=2)
def test_a_node_with_an_agent_is_left_alone_for_as_long_as_it_has_one(cluster, desktop):
    kept, paused = (cluster.running_job("-w", node) for node in cluster.nodes)
    head = Head(cluster, WORK)
    head.wait(state="lending")
    head.start()
    paused.wait_stopped()
    assert kept.state() == "RUNNING" and not cluster.drained("desk1")

    second = cluster.desktop("desk2")
    second.start_agent()
    second.syield("drain")
    paused.wait_progress()
    wait_for(lambda: "head node" not in cluster.node("desk2")["Reason"])
    stays(lambda: cluster.drained("desk2"), 1)
    second.syield("lend")
    wait_for(lambda: not cluster.drained("desk2"))
    head.wait("desk2", state="lending", agentless=False)

    # An agent that stops gets a minute to come back.
    wait_for(lambda: "desk2 has an agent now" in head.service.log())
    second.agent.stop()
    stays(lambda: not cluster.drained("desk2"), 12)
    paused.wait_state("SUSPENDED", timeout=120)
    assert kept.state() == "RUNNING"


@pytest.mark.cluster(nodes=2)
def test_set_hold_and_move_work_with_no_agent(cluster):
    job = start_on_first(cluster)
    head = started(cluster, "[desktops lab]\nnodes = desk1")
    head.pool("set", "desk1", "hours.work", "Mon-Sun 0-24")
    job.wait_stopped()
    head.wait(policy="applied")
    head.pool("move", job.id, "--yes", user="submitter")
    wait_for(lambda: job.progress("desk2"), timeout=90)

    head.pool("hold", "desk1")
    head.pool("unset", "desk1", "hours.work")
    head.wait(state="held", policy="applied")
    assert cluster.drained()
    head.pool("release", "desk1")
    wait_for(lambda: not cluster.drained(), timeout=60)

    head.reload("")
    wait_for(lambda: "slurm-yield" not in cluster.scontrol("show", "node", "desk1"))


@pytest.mark.cluster(nodes=2)
def test_a_job_on_several_nodes_runs_on_and_only_jobs_that_fit_start(cluster):
    wide = cluster.running_job("-N2")
    narrow = cluster.running_job("-w", "desk1")
    soon = time.strftime("%H:%M", time.localtime(time.time() + 3600))
    later = time.strftime("%H:%M", time.localtime(time.time() + 7200))
    started(cluster, "[desktops a]\nnodes = desk1\nwork = Mon-Sun 0-24\n"
                     f"[desktops b]\nnodes = desk2\nwork = Mon-Sun {soon}-{later}\nfit = yes")
    narrow.wait_stopped()
    assert wide.state() == "RUNNING" and not wide.fields().get("AdminComment")
    wait_for(lambda: "slurm-yield_desk2" in cluster.scontrol("show", "reservations"))
    long = cluster.submit("-w", "desk2", "--time=300")
    cluster.running_job("-w", "desk2", "--time=5")
    assert long.state() == "PENDING"


@pytest.mark.cluster(nodes=2)
def test_a_job_whose_desktop_vanishes_starts_elsewhere(cluster, desktop):
    job = start_on_first(cluster)
    by_admin = cluster.submit("--begin=now+1hour")
    cluster.scontrol("hold", by_admin.id)
    desktop.syield("pause")
    wait_for(lambda: job.fields().get("AdminComment"))
    desktop.agent.kill()
    cluster.scontrol("update", "NodeName=desk1", "State=DOWN", "Reason=Not responding")
    job.wait_state("PENDING")
    assert job.fields()["Priority"] == "0"

    started(cluster, "")
    job.wait_progress("desk2")
    assert not job.fields().get("AdminComment") and by_admin.fields()["Priority"] == "0"
