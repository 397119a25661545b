"""What sharing does through Slurm and to the jobs' processes. Cgroups are tested in the guest."""

import os
from pathlib import Path

import pytest

from cluster import stays, wait_for


def lending(cluster, config=""):
    desktop = cluster.desktop()
    desktop.start_agent(config)
    desktop.wait_state("lending")
    return desktop


def reservations(cluster):
    return cluster.scontrol("--oneliner", "show", "reservations").count("ReservationName=")


def test_kept_cores_are_never_scheduled(cluster):
    desktop = lending(cluster)
    earlier = cluster.running_job("--cpus-per-task=4")
    desktop.syield("set", "keep.cores", "2")
    # Newer controllers reserve only free cores, so there the node is drained until they are.
    wait_for(lambda: reservations(cluster) == 1 or cluster.drained())
    wide = cluster.submit("--cpus-per-task=4", "--time=5")
    earlier.finish()
    wait_for(lambda: reservations(cluster) == 1 and not cluster.drained())
    stays(lambda: wide.state() == "PENDING", 2)
    cluster.run("scancel", wide.id)

    fitting = cluster.running_job("--cpus-per-task=2")
    waiting = cluster.submit("--time=5")
    stays(lambda: waiting.state() == "PENDING", 2)
    desktop.syield("reserve", "--from", "tomorrow 9:00", "--for", "1min")
    desktop.syield("set", "keep.cores", "1")
    waiting.wait_progress()

    desktop.syield("set", "keep.cores", "64")
    wait_for(lambda: "_64cores" in cluster.scontrol("show", "reservations"))
    fitting.finish()
    last = cluster.submit("--time=5")
    stays(lambda: last.state() == "PENDING", 2)
    desktop.agent.stop()
    assert reservations(cluster) == 0
    last.wait_progress()


def test_cores_can_be_kept_during_a_pause(cluster):
    desktop = lending(cluster)
    desktop.syield("pause")
    wait_for(cluster.drained)
    wide = cluster.submit("--cpus-per-task=3", "--time=5")
    desktop.syield("set", "keep.cores", "2")
    wait_for(lambda: reservations(cluster) == 1)
    desktop.syield("auto")
    cluster.running_job("--cpus-per-task=2", "--time=5")
    assert wide.state() == "PENDING"
    assert "MAINT" not in cluster.node()["State"] + cluster.scontrol("show", "reservations")


def pretend_gpu(cluster):
    (cluster.folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    conf = cluster.conf_file.read_text().replace("RealMemory=", "Gres=gpu:1 RealMemory=")
    cluster.conf_file.write_text(conf + "GresTypes=gpu\n")
    cluster.slurmd["desk1"].stop()
    cluster.slurmctld.restart()
    cluster.slurmd["desk1"].start()
    wait_for(lambda: cluster.node()["State"] == "IDLE")


def test_the_owner_may_have_gpu_jobs_evicted(cluster):
    pretend_gpu(cluster)
    desktop = lending(cluster)
    gpu, plain = cluster.running_job("--gres=gpu:1"), cluster.running_job()
    desktop.syield("pause")
    gpu.wait_state("SUSPENDED")
    assert [job["gpus"] for job in desktop.status()["jobs"]] == [1, 0]
    assert "keeps its GPU memory" in desktop.syield("status").stdout

    desktop.syield("set", "pause.gpu_jobs", "evict")
    gpu.wait_state("PENDING")
    plain.wait_state("SUSPENDED")
    desktop.syield("auto")
    gpu.wait_progress()
    gpu.finish()


def ranks(job):
    return {(os.sched_getscheduler(pid), int(Path(f"/proc/{pid}/oom_score_adj").read_text()))
            for pid in job.pids()}


@pytest.mark.parametrize("tracking", ["cgroup", "linuxproc"])
def test_a_jobs_own_policy_comes_back_after_a_crash(make_cluster, tracking):
    cluster = make_cluster(tracking=tracking)
    desktop = lending(cluster)
    job = cluster.running_job(script=f"chrt --batch 0 {cluster.workload('--forks=1')}")
    wait_for(lambda: len(job.pids()) == 2 and ranks(job) == {(os.SCHED_BATCH, 1000)})
    desktop.syield("drain")
    wait_for(lambda: ranks(job) == {(os.SCHED_IDLE, 1000)})

    desktop.agent.kill()
    desktop.agent.start()
    desktop.agent.stop()
    assert ranks(job) == {(os.SCHED_BATCH, 0)}
    job.finish()
