"""Jobs that span desktops, are interactive, are preempted, or come in numbers."""

from pathlib import Path

import pytest

from cluster import Job, stays, wait_for


def start_agents(cluster):
    desktops = [cluster.desktop(node) for node in cluster.nodes]
    for desktop in desktops:
        desktop.start_agent()
    return desktops


def minutes(job):
    hours, mins, _ = job.fields()["TimeLimit"].split(":")
    return int(hours) * 60 + int(mins)


@pytest.fixture
def ring(cluster):
    program = cluster.folder / "ring"
    cluster.run("mpicc.mpich", "-o", program, Path(__file__).with_name("mpi-ring.c"))
    return f"{program} {cluster.work}"


@pytest.mark.cluster(nodes=2, cpus=1)
@pytest.mark.parametrize("heterogeneous", [False, True], ids=["two-nodes", "heterogeneous"])
def test_a_job_on_two_desktops_goes_on_when_the_last_owner_leaves(cluster, ring, heterogeneous):
    first, second = start_agents(cluster)
    if heterogeneous:
        job = cluster.submit(script=f"#SBATCH -t1 -wdesk1\n#SBATCH hetjob\n#SBATCH -t1 -wdesk2\n"
                                    f"srun --mpi=pmi2 --het-group=0,1 {ring} $SLURM_JOB_ID")
    else:
        job = cluster.submit("-N2", "-t1", script=f"srun --mpi=pmi2 {ring} $SLURM_JOB_ID")
    parts = [job, Job(cluster, job.id + 1)] if heterogeneous else [job]
    job.wait_progress("desk2")
    waiting = cluster.submit()

    first.syield("pause")
    job.wait_stopped("desk1")
    wait_for(lambda: all(minutes(part) > 1 for part in parts))
    second.syield("pause")
    job.wait_stopped("desk2")
    first.syield("auto")
    wait_for(lambda: not cluster.drained("desk1") and not job.stopped("desk1"))
    stays(lambda: job.stopped("desk2") and job.state() == "RUNNING", 4)
    assert waiting.state() == "PENDING"

    second.syield("auto")
    job.wait_progress("desk2")
    wait_for(lambda: not any(part.fields().get("AdminComment") for part in parts))
    (cluster.work / f"{job.id}.finish").touch()
    job.wait_state("COMPLETED")
    _, laps, total = job.output().split()[-3:]
    assert int(total) == 3 * int(laps) > 0
    waiting.wait_progress()


@pytest.mark.parametrize("command", ["srun", "salloc srun"])
def test_an_interactive_job_is_paused_and_goes_on(cluster, desktop, command):
    client = cluster.spawn("client", "sh", "-c",
                           f"cd {cluster.work}; {command} {cluster.workload()}", user="submitter")
    job = Job(cluster, 1)
    job.wait_progress()
    with desktop.typing():
        job.wait_state("SUSPENDED")
        assert desktop.syield("eject", "--yes", check=False).returncode == 1
        job.stays_stopped(2.5)
    job.wait_progress()
    (cluster.work / "1.finish").touch()
    assert client.wait() == 0 and "result" in client.log()


def test_a_pause_during_the_epilog_leaves_nothing_behind(make_cluster, tmp_path):
    epilog = tmp_path / "epilog"
    epilog.write_text(f"#!/bin/sh\ntouch {tmp_path}/in\n"
                      f"until [ -e {tmp_path}/go ]; do sleep 0.05; done\n")
    epilog.chmod(0o755)
    cluster = make_cluster(conf=f"Epilog={epilog}\nPrologFlags=Contain")
    desktop, = start_agents(cluster)
    job = cluster.submit(workload=["--steps=5"])
    wait_for((tmp_path / "in").exists)
    desktop.syield("pause")
    wait_for(cluster.drained)
    (tmp_path / "go").touch()
    job.wait_state("COMPLETED")
    desktop.syield("auto")
    wait_for(lambda: cluster.node()["State"] == "IDLE")


@pytest.mark.cluster(nodes=2, cpus=1, conf="PreemptType=preempt/partition_prio\n"
                     "PreemptMode=REQUEUE\nPartitionName=urgent Nodes=desk2 PriorityTier=9")
def test_a_frozen_job_that_is_preempted_ends_and_is_not_held(cluster):
    desktop = cluster.desktop()
    desktop.start_agent()
    job = cluster.running_job("-N2", script=f"srun {cluster.workload()}")
    job.wait_progress("desk2")
    desktop.syield("pause")
    wait_for(lambda: job.fields().get("AdminComment"))
    cluster.running_job("--partition=urgent")
    wait_for(lambda: job.state() == "PENDING" and not job.pids()
             and not job.fields()["AdminComment"])
    assert job.fields()["Priority"] != "0"


@pytest.mark.cluster(conf="SlurmctldParameters=enable_configless")
def test_a_configless_node_needs_no_settings(cluster):
    port = cluster.scontrol("show", "config").split("SlurmctldPort")[1].split()[1]
    # Until it has the settings, slurmd looks for munged in the usual place.
    Path("/run/munge").mkdir(exist_ok=True)
    Path("/run/munge/munge.socket.2").symlink_to(cluster.folder / "munge/socket")
    cluster.cleanup.callback(Path("/run/munge/munge.socket.2").unlink)
    slurmd = cluster.slurmd["desk1"]
    slurmd.stop()
    slurmd.command += ["--conf-server", f"localhost:{port}"]
    del slurmd.env["SLURM_CONF"]
    slurmd.start()
    wait_for(Path("/run/slurm/conf/slurm.conf").exists)
    cluster.cleanup.callback(Path("/run/slurm/conf").unlink)
    desktop = cluster.desktop()
    agent = desktop.start_agent("[node]\nname =")
    agent.stop()
    del agent.env["SLURM_CONF"]
    agent.start()
    job = cluster.running_job()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    desktop.syield("auto")
    job.wait_progress()
    job.finish()


@pytest.mark.cluster(cpus=256)
def test_256_jobs_on_one_node(cluster):
    desktop, = start_agents(cluster)
    gate = cluster.work / "gate"
    cluster.run("mkfifo", "-m666", gate)

    def states():
        return cluster.run("squeue", "-rho%T").stdout.split()

    with gate.open("r+b", buffering=0) as opener:
        cluster.submit("--array=1-256", script=f"touch up.$SLURM_JOB_ID; head -c1 {gate}; "
                                               "touch done.$SLURM_JOB_ID")
        wait_for(lambda: len(list(cluster.work.glob("up.*"))) == 256, timeout=120)
        desktop.syield("pause")
        opener.write(b"x" * 256)
        wait_for(lambda: states() == ["SUSPENDED"] * 256, timeout=120)
        assert not list(cluster.work.glob("done.*"))
        assert len(desktop.status()["jobs"]) == 256
        desktop.syield("auto")
        wait_for(lambda: not states(), timeout=120)
    assert len(list(cluster.work.glob("done.*"))) == 256
    wait_for(lambda: not cluster.drained())
