"""The main job: the owner types and the job stops; the owner leaves and it goes on."""

import time

import pytest

from cluster import stays, wait_for

both_trackings = pytest.mark.parametrize(
    "cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}], indirect=True,
    ids=["cgroup", "signals"])


def result_of(job):
    job.wait_state("COMPLETED")
    return sorted(line for line in job.output().splitlines() if line.startswith("result"))


@both_trackings
def test_typing_stops_a_job_that_ignores_sigtstp_and_forks(cluster, desktop):
    workload = ["--ignore-tstp", "--forks=2", "--steps=200"]
    job = cluster.running_job("--time=5", workload=workload)
    wait_for(lambda: len(job.pids()) == 3)
    with desktop.typing():
        job.wait_stopped()
        job.wait_state("SUSPENDED")
        assert cluster.node()["Reason"].startswith("slurm-yield: with its owner")
        run_time = job.fields()["RunTime"]
        undisturbed = cluster.submit(workload=workload)
        job.stays_stopped(3)
        assert job.fields()["RunTime"] == run_time
        assert undisturbed.state() == "PENDING"
    assert result_of(job) == result_of(undisturbed) != []
    assert not cluster.drained()


@both_trackings
def test_a_daemon_and_a_fork_loop_stop_too(cluster, desktop):
    job = cluster.running_job(script=f"""
        (setsid {cluster.workload()} &)
        (env -u SLURM_JOB_ID sh -c 'SLURM_JOB_ID=$0 exec {cluster.workload()}' $SLURM_JOB_ID &)
        while [ ! -e $SLURM_JOB_ID.finish ]; do (echo >> forks &); sleep 0.01; done &
        {cluster.workload()}""")
    wait_for(lambda: len(job.pids()) == 3)
    forks = cluster.work / "forks"
    desktop.syield("pause")
    job.wait_stopped()
    job.wait_state("SUSPENDED")
    before = forks.stat().st_size
    job.stays_stopped(1)
    assert forks.stat().st_size == before
    desktop.syield("auto")
    wait_for(lambda: forks.stat().st_size > before)
    job.finish()
    wait_for(lambda: not job.pids())


@both_trackings
def test_a_job_that_launches_during_a_pause_is_stopped(cluster, desktop):
    prolog = cluster.folder / "prolog"
    prolog.write_text(f"#!/bin/sh\ntouch {cluster.work}/in-prolog\n"
                      f"until [ -e {cluster.work}/go ]; do sleep 0.05; done\n")
    prolog.chmod(0o755)
    with cluster.conf_file.open("a") as conf:
        conf.write(f"Prolog={prolog}\n")
    cluster.slurmctld.restart()
    cluster.slurmd["desk1"].restart()
    job = cluster.submit()
    wait_for((cluster.work / "in-prolog").exists)
    desktop.syield("pause")
    (cluster.work / "go").touch()
    job.wait_state("SUSPENDED")
    assert job.progress() < 10
    job.stays_stopped()
    desktop.syield("auto")
    job.wait_progress()
    job.finish()


@both_trackings
def test_a_step_that_starts_during_a_pause_is_stopped(cluster, desktop):
    job = cluster.running_job()
    cluster.slurmctld.hang()
    desktop.syield("pause")
    step = cluster.spawn("srun", "srun", f"--jobid={job.id}", "--overlap",
                         f"--chdir={cluster.work}", "sh", "-c", cluster.workload(),
                         user="submitter")
    cluster.slurmctld.unhang()
    wait_for(lambda: f"{job.id}.0" in cluster.run("squeue", "-hs").stdout)
    job.wait_state("SUSPENDED")
    job.stays_stopped(1)
    desktop.syield("auto")
    wait_for(lambda: len(job.pids()) == 2)
    job.finish()
    step.wait()


@both_trackings
def test_a_job_that_slurm_thaws_against_the_owner_is_stopped_again(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    before = job.progress()
    cluster.scontrol("resume", job.id)
    job.wait_state("SUSPENDED")
    job.wait_stopped()
    assert job.progress() - before < 10
    desktop.syield("auto")
    job.wait_progress()
    job.finish()


@both_trackings
def test_quick_changes_of_mind_never_let_a_job_run_during_a_pause(cluster, desktop):
    job = cluster.running_job()
    for held, lent in (0.2, 0.1), (3.3, 0.05), (3.4, 0.05), (1.0, 1.0), (3.1, 2.9), (2.0, 0):
        desktop.syield("pause")
        job.wait_stopped()
        before = job.progress()
        time.sleep(held)
        # Slurm's own thaw can be answered, not prevented: a sleeper may wake once.
        assert job.progress() - before <= 1
        desktop.syield("auto")
        time.sleep(lent)
    job.wait_progress()
    job.finish()
    wait_for(lambda: not cluster.drained())


@both_trackings
@pytest.mark.parametrize("suspended", [False, True], ids=["frozen", "suspended"])
def test_cancelling_a_paused_job_ends_it_and_drains_nothing(cluster, desktop, suspended):
    job = cluster.running_job(script=f"trap 'echo saved; exit' TERM; {cluster.workload()} & wait")
    desktop.syield("pause")
    if suspended:
        job.wait_state("SUSPENDED")
    cluster.run("scancel", job.id)
    # Half of KillWait: it ends by itself, not because Slurm has run out of patience.
    wait_for(lambda: job.state() == "CANCELLED" and not job.pids(), timeout=15)
    assert suspended or "saved" in job.output()
    desktop.syield("auto")
    wait_for(lambda: cluster.node()["State"] == "IDLE")


@both_trackings
def test_a_job_that_its_submitter_stopped_before_a_pause_goes_on_at_their_word(cluster, desktop):
    job = cluster.running_job(script=f"srun {cluster.workload()}")
    cluster.run("scancel", "--signal=STOP", job.id, user="submitter")
    job.wait_stopped()
    desktop.syield("pause")
    wait_for(cluster.drained)
    desktop.syield("auto")
    wait_for(lambda: not cluster.drained())
    job.stays_stopped()
    cluster.run("scancel", "--signal=CONT", job.id, user="submitter")
    job.finish()


@pytest.mark.cluster(tracking="linuxproc")
def test_a_shell_with_job_control_does_not_notice_a_pause(cluster, desktop):
    job = cluster.running_job(script=f"bash -c 'set -m; {cluster.workload()}; echo status $?'")
    for _ in range(8):
        desktop.syield("pause")
        job.wait_stopped()
        desktop.syield("auto")
        job.wait_progress()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    # Slurm's own SIGSTOP follows 2 s later, and takes no such care.
    job.stays_stopped(4)
    desktop.syield("auto")
    job.wait_state("RUNNING")
    job.finish()
    assert "status 0" in job.output()


def test_killing_one_step_of_a_paused_job_ends_that_step(make_cluster):
    cluster = make_cluster(nodes=2)
    desktop = cluster.desktop()
    desktop.start_agent()
    job = cluster.running_job("-N2", script=f"srun -N2 {cluster.workload()}; {cluster.workload()}")
    wait_for(lambda: len(job.pids()) == 2)
    desktop.syield("pause")
    job.wait_stopped("desk1")
    cluster.run("scancel", f"{job.id}.0")
    wait_for(lambda: not job.pids())
    job.stays_stopped()
    desktop.syield("auto")
    job.wait_progress()
    job.finish()


def test_the_owners_own_job_keeps_running(cluster, desktop):
    own = cluster.running_job(user="owner")
    other = cluster.running_job()
    with desktop.typing():
        other.wait_state("SUSPENDED")
        own.wait_progress()
        assert own.state() == "RUNNING"
    other.wait_progress()
    own.finish()
    other.finish()


def test_each_task_of_an_array_is_paused_only_where_it_runs(make_cluster):
    cluster = make_cluster(nodes=2, cpus=1)
    cluster.submit("--array=0-1")

    def states():
        return dict(line.split(",") for line in cluster.run("squeue", "-ho%N,%T").stdout.split())

    wait_for(lambda: states() == {"desk1": "RUNNING", "desk2": "RUNNING"})
    # One task bears the array's own id, and it is the one to pause.
    desktop = cluster.desktop(cluster.run("squeue", "-hj1_1", "-o%N").stdout.strip())
    other, = set(cluster.nodes) - {desktop.node}
    assert cluster.run("squeue", "-hj1_1", "-o%A").stdout.strip() == "1"
    desktop.start_agent()
    desktop.syield("pause")
    wait_for(lambda: states() == {other: "RUNNING", desktop.node: "SUSPENDED"})
    desktop.syield("auto")
    wait_for(lambda: states() == {"desk1": "RUNNING", "desk2": "RUNNING"})


def test_after_a_short_absence_paused_jobs_go_on_but_no_new_one_starts(cluster):
    desktop = cluster.desktop()
    desktop.start_display()
    desktop.start_agent("[input]\nadmit_after = 1h")
    job = cluster.running_job()
    desktop.start_reporter()
    with desktop.typing():
        job.wait_state("SUSPENDED")
        waiting = cluster.submit()
    job.wait_state("RUNNING")
    job.wait_progress()
    stays(lambda: waiting.state() == "PENDING" and cluster.drained(), 2)


def test_the_submitter_is_told_and_the_admins_comment_is_kept(cluster, desktop):
    job = cluster.running_job()
    cluster.scontrol("update", f"JobId={job.id}", "AdminComment=billed to [physics]")
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    shown = wait_for(lambda: "paused" in (text := cluster.run(
        "scontrol", "show", "job", job.id, user="submitter").stdout) and text)
    assert "AdminComment=billed to [physics] [slurm-yield desk1: paused for this desktop's" in shown
    assert f"scontrol requeue {job.id}" in shown
    desktop.syield("auto")
    wait_for(lambda: job.fields()["AdminComment"] == "billed to [physics]")


def test_a_dry_run_decides_but_changes_nothing(cluster):
    desktop = cluster.desktop()
    job = cluster.running_job()
    agent = desktop.spawn("agent", "slurm-yield-agent", "--config", desktop.config_file,
                          "--dry-run", env=desktop.agent_env, clean_exit=True,
                          ready=lambda: desktop.on_bus("org.slurmyield.Agent1"))
    desktop.syield("reserve", "--for", "1h")
    wait_for(lambda: "Would be reserved" in agent.log())
    stays(lambda: not job.stopped() and job.state() == "RUNNING" and not cluster.drained(), 4)
    assert "No reservations" in cluster.scontrol("show", "reservations")
    assert not list(desktop.state_directory.iterdir())


def test_a_dry_run_thaws_nothing(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("pause")
    wait_for(lambda: job.fields().get("AdminComment"))
    desktop.agent.kill()
    desktop.spawn("dry-run", "slurm-yield-agent", "--config", desktop.config_file, "--dry-run",
                  clean_exit=True, ready=lambda: desktop.on_bus("org.slurmyield.Agent1"))
    wait_for(lambda: any(seen["user"] for seen in desktop.status()["jobs"]))
    job.stays_stopped()
