"""The owner's word: timed choices, reservations and moving jobs away."""

import re
import time

import pytest

from cluster import stays, wait_for


def reservations(cluster):
    return re.findall(r"ReservationName=(\S+)", cluster.scontrol("show", "reservations"))


def start_here(cluster, *options):
    """On desk1, but free to run elsewhere later."""
    cluster.scontrol("update", "NodeName=desk2", "Weight=9")
    wait_for(lambda: cluster.node()["State"] in ("IDLE", "MIXED"))
    job = cluster.running_job(*options)
    assert job.fields()["NodeList"] == "desk1"
    return job


def wait_rerun(job, node):
    wait_for(lambda: (now := job.fields())["Restarts"] == "1" and now["JobState"] == "RUNNING"
             and now["NodeList"] == node)
    job.wait_progress(node)


def test_drain_lets_jobs_finish_and_starts_none(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("drain")
    wait_for(cluster.drained)
    waiting = cluster.submit()
    with desktop.typing():
        stays(lambda: not job.stopped() and waiting.state() == "PENDING", 2)
        job.finish()
    desktop.syield("auto")
    waiting.wait_progress()


def test_a_timed_choice_outlasts_a_restart_and_a_reboot(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("pause", "--for", "3h")
    until = desktop.status()["until"]
    assert abs(until - time.time() - 3 * 3600) < 60
    desktop.agent.restart()
    job.wait_stopped()
    desktop.agent.kill()
    (desktop.runtime_directory / "journal.json").unlink()
    journal = desktop.state_directory / "journal.json"
    other_boot, count = re.subn(r'"boot":"\w+"', '"boot":"another"', journal.read_text())
    assert count == 1
    journal.write_text(other_boot)
    desktop.agent.start()
    job.wait_state("SUSPENDED")
    assert desktop.status()["until"] == until


def test_a_choice_that_ends_while_the_owner_works_leaves_no_gap(cluster, desktop):
    job = cluster.running_job()
    monitor = desktop.spawn("monitor", "gdbus", "monitor", "--system", "--dest",
                            "org.slurmyield.Agent1")
    with desktop.typing():
        job.wait_stopped()
        before = job.progress()
        desktop.syield("pause", "--for", "4s")
        wait_for(lambda: "ChoiceEnded ('pause',)" in monitor.log())
        assert desktop.status()["reason"] == "input"
        stays(lambda: job.progress() == before, 1)
    job.wait_progress()


def test_a_lend_with_no_end_lasts_until_the_owner_returns(cluster, desktop):
    job = cluster.running_job()
    with desktop.typing():
        job.wait_stopped()
        desktop.syield("lend")
        job.wait_progress()
        stays(lambda: not job.stopped(), 2)
    wait_for(lambda: desktop.status()["idle_seconds"] >= 4)
    with desktop.typing():
        job.wait_stopped()


@pytest.mark.parametrize("cluster", [{"nodes": 2}, {"nodes": 2, "tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "signals"])
@pytest.mark.parametrize("suspended", [False, True], ids=["frozen", "suspended"])
def test_an_ejected_job_runs_again_and_one_that_cannot_stays_paused(cluster, desktop, suspended):
    job = start_here(cluster)
    stayer = start_here(cluster, "--no-requeue")
    desktop.syield("pause")
    if suspended:
        job.wait_state("SUSPENDED")
    result = desktop.syield("eject", "--yes", check=False)
    assert result.returncode == 1 and str(stayer.id) in result.stderr
    wait_rerun(job, "desk2")
    assert not job.pids("desk1") and not job.fields().get("AdminComment")
    stayer.wait_state("SUSPENDED")
    stayer.stays_stopped()
    job.finish()
    desktop.syield("auto")
    stayer.wait_progress()
    stayer.finish()


@pytest.mark.cluster(nodes=2)
def test_a_submitter_who_follows_our_advice_is_not_left_with_a_held_job(cluster, desktop):
    job, held = start_here(cluster), start_here(cluster)
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    held.wait_state("SUSPENDED")
    cluster.scontrol("requeuehold", held.id)
    cluster.run("scontrol", "requeue", job.id, user="submitter")
    wait_rerun(job, "desk2")
    assert (held.state(), held.fields()["Priority"]) == ("PENDING", "0")


@pytest.mark.cluster(nodes=2)
@pytest.mark.agent("[pause]\nevict_after = 5s")
def test_a_job_paused_for_too_long_is_requeued(cluster, desktop):
    job = start_here(cluster)
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    wait_rerun(job, "desk2")


@pytest.mark.cluster(nodes=2, cpus=2)
@pytest.mark.agent("[pause]\nevict_after = auto")
def test_evict_after_auto_moves_only_what_another_node_can_start(cluster, desktop):
    cluster.running_job("--nodelist=desk2")
    cluster.scontrol("update", "NodeName=desk1", "AvailableFeatures=rare")
    bound = start_here(cluster, "--constraint=rare")
    free = start_here(cluster)
    desktop.syield("pause")
    wait_rerun(free, "desk2")
    stays(lambda: bound.state() == "SUSPENDED", 2)


def test_before_a_reservation_only_jobs_that_fit_start(cluster, desktop):
    desktop.syield("reserve", "--from", time.strftime("%FT%T", time.localtime(time.time() + 3600)),
                   "--for", "1h")
    wait_for(lambda: reservations(cluster))
    too_long = cluster.submit("--time=120")
    cluster.running_job("--time=10")
    assert too_long.state() == "PENDING"
    desktop.syield("lend", "--for", "3h")
    too_long.wait_progress()
    desktop.syield("auto")
    wait_for(lambda: reservations(cluster))
    desktop.syield("reserve", "--cancel")
    wait_for(lambda: not reservations(cluster))


def test_an_admins_flag_on_our_reservation_stays(cluster, desktop):
    desktop.syield("reserve", "--from", "tomorrow 9:00", "--for", "1min")
    name, = wait_for(lambda: reservations(cluster))
    cluster.scontrol("update", f"ReservationName={name}", "Flags+=MAINT")
    desktop.syield("reserve", "--from", "tomorrow 10:00", "--for", "1min")
    wait_for(lambda: len(reservations(cluster)) == 2)
    stays(lambda: "MAINT" in cluster.scontrol("show", "reservation", name), 1)


@pytest.mark.cluster(nodes=2)
def test_a_reservation_begins_and_ends_by_itself(cluster, desktop):
    job = start_here(cluster, "--no-requeue")
    mover = start_here(cluster)
    desktop.syield("reserve", "--from", time.strftime("%FT%T", time.localtime(time.time() + 4)),
                   "--for", "6s", "--eject")
    job.wait_state("SUSPENDED")
    assert desktop.status()["state"] == "reserved"
    wait_rerun(mover, "desk2")
    job.wait_progress()
    wait_for(lambda: not cluster.drained() and not reservations(cluster))
    job.finish()


def test_a_far_reservation_waits_for_the_partitions_max_time(cluster, desktop):
    cluster.scontrol("create", "reservation", "ReservationName=admins", "Users=root", "Nodes=desk1",
                     "StartTime=now+30days", "Duration=60")
    for days in 3, 6:
        desktop.syield("reserve", "--for", "2h", "--from",
                       time.strftime("%FT%T", time.localtime(time.time() + days * 86400)))
    stays(lambda: reservations(cluster) == ["admins"], 1)
    cluster.scontrol("update", "PartitionName=main", "MaxTime=4-0")
    desktop.agent.restart()
    wait_for(lambda: len(reservations(cluster)) == 2)
    desktop.agent.stop()
    assert reservations(cluster) == ["admins"]


def test_the_owners_jobs_may_use_a_reservation_made_for_them(cluster, desktop):
    other = cluster.running_job()
    desktop.syield("reserve", "--for", "1h", "--mine")
    other.wait_state("SUSPENDED")
    waiting = cluster.submit()
    own = cluster.running_job(user="owner")
    assert waiting.state() == "PENDING"
    other.stays_stopped()
    desktop.syield("auto")
    waiting.wait_progress()
    other.wait_state("RUNNING")
    own.finish()
    assert not desktop.status()["problems"]


@pytest.mark.parametrize("fit", ["no", "yes"])
def test_work_hours_are_booked_only_when_jobs_must_fit(cluster, desktop, fit):
    start, end = (time.strftime("%H:%M", time.localtime(time.time() + hours * 3600))
                  for hours in (2, 3))
    desktop.syield("set", "hours.fit", fit)
    desktop.syield("set", "hours.work", f"Mon-Sun {start}-{end}")
    if fit == "yes":
        wait_for(lambda: reservations(cluster))
    unlimited = cluster.submit()
    cluster.running_job("--time=30")
    assert unlimited.state() == ("PENDING" if fit == "yes" else "RUNNING")
