"""The controller, slurm.conf, the bus and the agent itself fail, and the admin steps in."""

import re
import signal

import pytest

from cluster import stays, wait_for


def problems(desktop):
    return {problem["token"]: problem["message"] for problem in desktop.status()["problems"]}


def wait_released(cluster, job):
    job.wait_progress()
    job.wait_state("RUNNING")
    wait_for(lambda: not cluster.drained())


@pytest.mark.cluster(conf="MessageTimeout=2")
@pytest.mark.parametrize("fail, mend", [("kill", "start"), ("hang", "unhang")])
def test_with_no_controller_jobs_stop_and_go_on_and_slurm_catches_up(cluster, desktop, fail, mend):
    job = cluster.running_job()
    # The controller saves at its leisure; a restart makes sure that it remembers the job.
    cluster.slurmctld.restart()
    getattr(cluster.slurmctld, fail)()
    with desktop.typing():
        job.wait_stopped()
        wait_for(lambda: "controller-unreachable" in problems(desktop))
        assert desktop.status()["jobs"][0]["state"] == "paused"
        getattr(cluster.slurmctld, mend)()
        job.wait_state("SUSPENDED")
        assert cluster.drained()
        getattr(cluster.slurmctld, fail)()
    job.wait_progress()
    getattr(cluster.slurmctld, mend)()
    wait_released(cluster, job)
    wait_for(lambda: not problems(desktop))
    job.finish()


def test_with_a_broken_slurm_conf_the_agent_says_so_and_still_stops_jobs(cluster, desktop):
    job = cluster.running_job()
    good = cluster.conf_file.read_text()
    desktop.agent.stop()
    cluster.conf_file.write_text(good + "NoSuchKey=1\n")
    desktop.agent.start()
    assert "NoSuchKey" in wait_for(lambda: problems(desktop).get("slurm-config"))
    desktop.syield("pause")
    job.wait_stopped()
    cluster.conf_file.unlink()
    wait_for(lambda: "No such file" in problems(desktop)["slurm-config"])
    cluster.conf_file.write_text(good)
    job.wait_state("SUSPENDED")
    wait_for(lambda: not problems(desktop))


@pytest.mark.parametrize("cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "signals"])
def test_after_kill_9_at_each_step_the_next_agent_reaches_the_right_state(cluster, desktop):
    job = cluster.running_job()

    def crash():
        desktop.agent.kill()
        desktop.agent.start()

    with desktop.typing():
        job.wait_stopped()
        before = job.progress()
        crash()
        wait_for(cluster.drained)
        crash()
        job.wait_state("SUSPENDED")
        crash()
        stays(lambda: job.progress() == before and cluster.drained(), 2)
        desktop.agent.kill()
    desktop.agent.start()
    job.wait_progress()
    crash()
    job.wait_state("RUNNING")
    crash()
    wait_released(cluster, job)
    job.finish()


@pytest.mark.parametrize("suspended", [False, True], ids=["frozen", "suspended"])
def test_a_job_paused_by_an_agent_whose_records_are_lost_goes_on(cluster, desktop, suspended):
    job = cluster.running_job()
    desktop.syield("pause")
    wait_for(lambda: job.fields().get("AdminComment") if suspended else job.stopped())
    desktop.agent.kill()
    (desktop.runtime_directory / "journal.json").unlink()
    (desktop.state_directory / "journal.json").write_text('{"format": 1, "cho')
    desktop.agent.start()
    wait_released(cluster, job)
    assert (desktop.state_directory / "journal.json.unread").exists()


@pytest.mark.parametrize("how", ["SIGTERM", "--release"])
def test_nothing_of_ours_outlasts_the_agent(cluster, desktop, how):
    job = cluster.running_job()
    desktop.syield("reserve", "--for", "1h")
    job.wait_state("SUSPENDED")
    assert "slurm-yield" in cluster.scontrol("show", "reservations")
    if how == "SIGTERM":
        assert "is running" in desktop.run_agent("--release", check=False).stderr
        desktop.agent.stop()
    else:
        desktop.agent.kill()
        desktop.run_agent("--release")
    assert job.state() == "RUNNING" and not cluster.drained()
    assert not job.fields().get("AdminComment")
    assert "No reservations" in cluster.scontrol("show", "reservations")
    job.wait_progress()
    desktop.agent.start()
    job.wait_stopped()


@pytest.mark.cluster(conf="MessageTimeout=2")
def test_a_release_that_cannot_reach_slurm_thaws_says_so_and_can_be_repeated(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    cluster.slurmctld.stop()
    desktop.agent.signal(signal.SIGTERM)
    assert desktop.agent.wait() == 1
    assert "--release" in desktop.agent.log()
    job.wait_progress()
    cluster.slurmctld.start()
    desktop.run_agent("--release")
    wait_released(cluster, job)


def test_an_upgrade_and_a_new_bus_do_not_let_jobs_run(cluster, desktop):
    job = cluster.running_job()
    with desktop.typing():
        job.wait_state("SUSPENDED")
        before = job.progress()
        desktop.agent.signal(signal.SIGUSR2)
        wait_for(lambda: desktop.agent.log().count("Now paused") > 1)
        desktop.system_bus.restart()
        wait_for(lambda: desktop.on_bus("org.slurmyield.Agent1"))
        stays(lambda: job.progress() == before, 4)
    wait_released(cluster, job)


@pytest.mark.parametrize("when", ["before", "during"])
def test_the_admins_drain_and_reason_stay(cluster, desktop, when):
    job = cluster.running_job()
    drain = "update", "NodeName=desk1", "State=DRAIN", "Reason=bad fan"
    if when == "before":
        cluster.scontrol(*drain)
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    if when == "during":
        cluster.scontrol(*drain)
    desktop.syield("auto")
    job.wait_state("RUNNING")
    desktop.agent.stop()
    assert cluster.drained() and cluster.node()["Reason"].startswith("bad fan")


@pytest.mark.parametrize("cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "signals"])
@pytest.mark.parametrize("when", ["before", "during"])
def test_the_admins_suspension_stays(cluster, desktop, when):
    job = cluster.running_job()
    if when == "before":
        cluster.scontrol("suspend", job.id)
        job.wait_stopped()
    desktop.syield("pause")
    if when == "during":
        cluster.scontrol("suspend", job.id)
    wait_for(lambda: desktop.status()["jobs"][0]["state"] == "suspended" and cluster.drained())
    desktop.syield("auto")
    wait_for(lambda: not cluster.drained())
    desktop.agent.restart()
    stays(lambda: job.state() == "SUSPENDED" and job.stopped(), 3)
    cluster.scontrol("resume", job.id)
    job.wait_progress()
    job.finish()


@pytest.mark.cluster(conf="RebootProgram=/bin/true")
@pytest.mark.parametrize("order, reason", [("hold", "JobHeldAdmin"), ("uhold", "JobHeldUser")])
def test_a_hold_on_a_started_job_outlasts_a_resume_and_an_eviction(cluster, desktop, order, reason):
    resumed, ejected = cluster.running_job(), cluster.running_job()
    cluster.scontrol(order, resumed.id)
    desktop.syield("pause")
    wait_for(lambda: ejected.fields().get("AdminComment"))
    cluster.scontrol(order, ejected.id)
    desktop.syield("eject", "--yes", ejected.id)
    ejected.wait_state("PENDING")
    desktop.syield("auto")
    wait_for(lambda: not cluster.drained())
    assert resumed.state() == "RUNNING" and resumed.fields()["Reason"] == reason
    stays(lambda: resumed.fields()["Priority"] == ejected.fields()["Priority"] == "0", 2)


def calls(cluster, name):
    """How many of these the controller has had."""
    counts = re.findall(rf"REQUEST_{name} .*count:(\d+)", cluster.run("sdiag").stdout)
    return int(counts[0]) if counts else 0


def test_a_refused_reservation_is_not_tried_again_at_once_and_holds_up_no_other(cluster):
    desktop = cluster.desktop()
    desktop.start_agent()
    desktop.syield("reserve", "--from", "tomorrow 0:00", "--for", "1h", "--mine")
    desktop.agent.stop()
    # The owner becomes someone whom the controller does not know.
    for journal in desktop.folder.glob("*/journal.json"):
        journal.write_text(re.sub(r'"by":\d+', '"by":54321', journal.read_text()))
    desktop.agent.start()
    wait_for(lambda: "Cannot reserve" in desktop.agent.log())
    tries = calls(cluster, "CREATE_RESERVATION")
    stays(lambda: calls(cluster, "CREATE_RESERVATION") == tries, 3)
    desktop.syield("reserve", "--from", "tomorrow 0:00", "--for", "2h")
    wait_for(lambda: "Duration=02:00:00" in cluster.scontrol("show", "reservations"))


def test_a_node_that_registers_with_too_little_memory_is_left_to_slurm(cluster):
    desktop = cluster.desktop()
    desktop.start_agent()
    desktop.syield("pause")
    wait_for(cluster.drained)
    cluster.slurmd["desk1"].stop()
    cluster.conf_file.write_text(cluster.conf_file.read_text().replace(
        "SlurmdParameters=config_overrides", "").replace("RealMemory=4000", "RealMemory=99000000"))
    cluster.slurmctld.restart()
    cluster.slurmd["desk1"].start()
    wait_for(lambda: "INVALID_REG" in cluster.node()["State"])
    desktop.syield("auto")
    stays(lambda: "Invalid node state transition" not in cluster.slurmctld.log(), 3)


@pytest.mark.cluster(conf="RebootProgram=/bin/true")
def test_the_admins_order_to_reboot_soon_keeps_the_node_drained(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("drain")
    wait_for(cluster.drained)
    cluster.scontrol("reboot", "ASAP", "desk1")
    desktop.syield("auto")
    stays(lambda: cluster.drained() and job.state() == "RUNNING", 2)


def test_the_node_is_released_to_a_controller_that_has_not_heard_from_slurmd(cluster, desktop):
    desktop.syield("pause")
    wait_for(cluster.drained)
    cluster.slurmd["desk1"].stop()
    cluster.slurmctld.restart()
    desktop.agent.stop()
    assert not cluster.drained()


def test_an_admin_who_opens_the_node_cannot_run_jobs_under_the_owner(cluster, desktop):
    desktop.syield("pause")
    wait_for(cluster.drained)
    job = cluster.submit()
    cluster.scontrol("update", "NodeName=desk1", "State=RESUME")
    wait_for(cluster.drained)
    stays(lambda: job.progress() < 10, 2)
    desktop.syield("auto")
    job.wait_progress()
    job.finish()


@pytest.mark.cluster(conf="SlurmdTimeout=4")
def test_a_node_that_went_down_under_our_drain_returns_and_its_job_is_not_held(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    desktop.agent.hang()
    cluster.slurmd["desk1"].stop()
    wait_for(lambda: "DOWN" in cluster.node()["State"], timeout=60)
    assert job.fields()["Priority"] == "0"
    cluster.slurmd["desk1"].start()
    desktop.agent.unhang()
    desktop.syield("auto")
    wait_for(lambda: job.fields()["Priority"] != "0")
    wait_for(lambda: cluster.node()["State"] in ("IDLE", "MIXED"))


def test_the_node_is_found_although_its_name_is_not_the_hosts(cluster):
    desktop = cluster.desktop()
    desktop.start_agent("[node]\nname =")
    job = cluster.running_job()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    assert desktop.status()["node"] == "desk1"


def test_a_wrong_node_name_is_named_as_the_cause(cluster):
    desktop = cluster.desktop()
    desktop.start_agent("[node]\nname = desk9")
    assert "desk9" in wait_for(lambda: problems(desktop).get("node-unknown"))
