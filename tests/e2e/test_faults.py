"""A seeded campaign: people go about their business while the parts fail one after another.

FAULT_SEEDS=1-40 runs more than the usual one.
"""

import contextlib
import os
import random
import signal
import threading
import time
from pathlib import Path

import pytest

from cluster import wait_for

FAULTS = 25
FIRST, _, LAST = os.environ.get("FAULT_SEEDS", "1").partition("-")
# In steps of the workload, which makes 50 a second.
MOMENT = 15
# How long a part that has just been mended may take to play its role again.
RECOVERY = 2.5


class Campaign:
    def __init__(self, cluster, desktop, seed):
        self.cluster, self.desktop, self.random = cluster, desktop, random.Random(seed)
        self.parts = {"agent": desktop.agent, "reporter": desktop.reporter,
                      "bus": desktop.system_bus, "slurmd": cluster.slurmd["desk1"],
                      "munged": cluster.munged, "slurmctld": cluster.slurmctld}
        self.broken = {}
        self.changed = dict.fromkeys([*self.parts, "owner"], 0.0)
        self.typist = contextlib.ExitStack()
        self.typing = self.admin_drained = False
        self.choice = "auto"
        self.jobs, self.cancelled, self.let_go = [], set(), set()
        self.last_word = 0.0
        self.violations, self.story = [], []

    def sound(self, *parts):
        return not any(part in self.broken for part in parts)

    def steady(self, *parts):
        return self.sound(*parts) and all(time.time() > self.changed[part] + RECOVERY
                                          for part in parts)

    def owner_is_known_to_be_here(self):
        return self.steady("agent", "owner") and (self.choice == "pause" or (
            self.choice == "auto" and self.typing and self.steady("reporter", "bus")))

    def watch(self, done):
        marks = {}
        while not done.wait(0.05):
            now = {job.id: job.progress("desk1") for job in self.jobs if job.id not in self.let_go}
            if not self.owner_is_known_to_be_here():
                marks.clear()
                continue
            for job, progress in now.items():
                if progress - marks.setdefault(job, progress) > MOMENT:
                    self.violations.append(f"job {job} ran under the owner after {self.story}")
                    marks[job] = progress

    def type_or_stop(self):
        self.changed["owner"] = time.time()
        self.typing = not self.typing
        self.typist.enter_context(self.desktop.typing()) if self.typing else self.typist.close()

    def choose(self):
        if not self.sound("agent", "bus"):
            return
        choice, self.choice = self.random.choice(["pause", "pause", "auto", "drain", "lend"]), None
        result = self.desktop.syield(choice, check=False)
        if result.returncode == 0 or "in force" in result.stderr:
            self.changed["owner"] = time.time() - RECOVERY + 0.3
            self.choice = choice

    def use_slurm(self):
        if not self.sound("munged", "slurmctld"):
            return
        alive = [job for job in self.jobs if job.id not in self.cancelled]
        deed = self.random.choice(["submit", "submit", "cancel", "drain"])
        self.story.append(deed)
        if deed == "drain":
            self.admin_drained = True
            self.cluster.scontrol("update", "NodeName=desk1", "State=DRAIN", "Reason=bad fan")
        elif deed == "cancel" and len(alive) > 2:
            job = self.random.choice(alive[1:])
            self.cancelled.add(job.id)
            self.let_go.add(job.id)
            self.cluster.run("scancel", job.id)
        elif len(alive) < 5:
            self.jobs.append(self.cluster.submit())
        self.last_word = time.time()

    def wait_until_the_controller_has_saved(self):
        """What people did would otherwise be lost by Slurm, not by us. Our own calls may be."""
        if self.last_word:
            time.sleep(max(0, max(self.last_word, self.changed["slurmctld"]) + 6 - time.time()))
        self.last_word = 0.0

    def break_part(self, name):
        part = self.parts[name]
        hang = self.random.random() < 0.4
        if name == "slurmctld" and not hang:
            self.wait_until_the_controller_has_saved()
        self.broken[name] = part.unhang if hang else part.start
        self.story.append("hung" if hang else "killed")
        part.hang() if hang else part.kill()

    def break_link(self):
        pid = self.desktop.agent.process and self.desktop.agent.pid
        with contextlib.suppress(OSError, ValueError, IndexError):
            child = int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1])
            handle = os.pidfd_open(child)
            signal.pidfd_send_signal(handle, self.random.choice([signal.SIGKILL, signal.SIGSTOP]))
            self.broken["link"] = lambda: self.wake(handle)

    @staticmethod
    def wake(handle):
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(handle, signal.SIGCONT)
        os.close(handle)

    def fill_disk(self):
        filler = self.desktop.state_directory / "filler"
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(1 << 21))
        self.broken["disk"] = lambda: filler.unlink(missing_ok=True)

    def damage_state(self):
        for file in self.desktop.state_directory.glob("*.json"):
            with contextlib.suppress(FileNotFoundError):
                os.truncate(file, self.random.randrange(20))
        if self.sound("agent"):
            self.break_part("agent")

    def mend(self, name):
        self.story.append(f"mend {name}")
        # Each of these waits for the other to answer as it starts.
        for needed in {"agent": ["bus"], "slurmctld": ["munged"]}.get(name, []):
            if needed in self.broken:
                self.mend(needed)
        self.broken[name]()
        self.changed[name] = time.time()
        if name == "bus":
            self.changed["agent"] = time.time()
        del self.broken[name]

    def inject(self):
        others = {"link": self.break_link, "disk": self.fill_disk, "state": self.damage_state}
        name = self.random.choice([name for name in [*self.parts, *others] if self.sound(name)])
        self.story.append(name)
        others[name]() if name in others else self.break_part(name)

    def play(self):
        for _ in range(FAULTS):
            deed = self.random.choice([self.type_or_stop, self.choose, self.choose, self.use_slurm])
            deed()
            self.story.append(f"{deed.__name__}({self.choice}, typing={self.typing})")
            time.sleep(self.random.choice([0, 0.05, 0.3, 0.3, 3.2]))
            self.inject()
            time.sleep(self.random.choice([0, 0.05, 0.3, 1]))
            while len(self.broken) > self.random.choice([0, 0, 1, 2]):
                self.mend(self.random.choice(sorted(self.broken)))

    def calm_down(self):
        self.choice = None
        self.typist.close()
        while self.broken:
            self.mend(min(self.broken))
        wait_for(lambda: self.desktop.syield("auto", check=False).returncode == 0)


def undo_slurms_own_precautions(cluster):
    """Slurm holds a job, and may close a node, when munged or slurmd fails during a launch."""
    reason = cluster.node().get("Reason", "slurm-yield")
    if not reason.startswith(("slurm-yield", "bad fan")):
        cluster.scontrol("update", "NodeName=desk1", "State=RESUME")
    for line in cluster.run("squeue", "-ho%A %r").stdout.splitlines():
        job, why = line.split(maxsplit=1)
        if "launch" in why:
            cluster.scontrol("release", job)
        if why == "BeginTime":
            cluster.run("scontrol", "update", f"JobId={job}", "StartTime=now", check=False)
    return True


@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_no_fault_runs_a_job_under_the_owner_loses_one_or_leaves_anything(
        make_cluster, show_on_failure, seed):
    cluster = make_cluster(tracking=["linuxproc", "cgroup"][seed % 2], cpus=6,
                           conf="MessageTimeout=3\nKillWait=2")
    desktop = cluster.desktop()
    cluster.run("mount", "-t", "tmpfs", "-o", "size=1m", "state", desktop.state_directory)
    cluster.cleanup.callback(cluster.run, "umount", desktop.state_directory)
    desktop.start_display()
    desktop.start_agent()
    desktop.start_reporter()
    campaign = Campaign(cluster, desktop, seed)
    show_on_failure(lambda: {"story": " ".join(campaign.story)})
    campaign.jobs += [cluster.running_job() for _ in range(3)]
    admins = campaign.jobs[0]
    cluster.scontrol("suspend", admins.id)
    admins.wait_stopped()
    campaign.last_word = time.time()

    done = threading.Event()
    watcher = threading.Thread(target=campaign.watch, args=[done])
    watcher.start()
    try:
        campaign.play()
    finally:
        done.set()
        watcher.join()
        campaign.calm_down()
    assert not campaign.violations

    others = [job for job in campaign.jobs[1:] if job.id not in campaign.cancelled]
    wait_for(lambda: not any(job.stopped() or job.state() == "SUSPENDED"
                             or job.fields().get("AdminComment") for job in others), timeout=90)
    assert admins.state() == "SUSPENDED"
    admins.wait_stopped()
    wait_for(lambda: "UNKNOWN" not in cluster.node()["State"], "slurmd to register", 120)
    if campaign.admin_drained:
        assert cluster.drained() and cluster.node()["Reason"].startswith("bad fan")
        # A controller that has not heard from slurmd since its start protests, but does it.
        cluster.run("scontrol", "update", "NodeName=desk1", "State=RESUME", check=False)
    wait_for(lambda: undo_slurms_own_precautions(cluster) and not cluster.drained())
    cluster.scontrol("resume", admins.id)
    # While slurmd is away the controller does not save a cancel, and so a crash loses it.
    for job in campaign.jobs:
        if job.id in campaign.cancelled and job.state() == "RUNNING":
            cluster.run("scancel", job.id)
    wait_for(lambda: undo_slurms_own_precautions(cluster)
             and all(job.pids() for job in others), timeout=200)
    for job in admins, *others:
        job.wait_progress()
        job.finish()
    wait_for(lambda: not any(job.pids() for job in campaign.jobs))


FLOOD = """
from gi.repository import Gio, GLib
bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)
name, path = "org.slurmyield.Agent1", "/org/slurmyield/Agent1"
for count in range(30000):
    bus.call(name, path, name, "Lend", GLib.Variant("(x)", [0]), None, 0, -1, None, None)
    bus.call(name, path, "org.freedesktop.DBus.Properties", "GetAll", GLib.Variant("(s)", [name]),
             None, 0, -1, None, None)
    if count % 500 == 0:
        bus.flush_sync()
        print(count, flush=True)
"""


def test_a_flood_of_calls_neither_keeps_jobs_running_nor_grows_the_agent(cluster):
    desktop = cluster.desktop()
    desktop.start_display()
    # The sanitizer would otherwise keep all that is freed.
    desktop.start_agent(env={"ASAN_OPTIONS": "quarantine_size_mb=0"})
    desktop.start_reporter()
    job = cluster.running_job()

    def resident_kib():
        return 4 * int(Path(f"/proc/{desktop.agent.pid}/statm").read_text().split()[1])

    flood = desktop.spawn("flood", "python3", "-c", FLOOD, user="stranger")
    wait_for(lambda: "2000" in flood.log())
    before = resident_kib()
    with desktop.typing():
        job.wait_stopped()
        assert flood.running()
        assert flood.wait() == 0
        assert job.stopped()
    assert resident_kib() < before + 1024
