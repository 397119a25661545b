"""The story that scripts/demo tells: a job runs, the owner returns, the owner leaves."""

import contextlib
import os
import sys
import textwrap
import time
from typing import ContextManager

from cluster import Cluster, Desktop, Job, wait_for

IDLE_SECONDS = 6

# With no owners named and no logind on the private bus, the job is not the owner's own.
SETTINGS = f"""
[node]
owners =
[input]
idle_after = {IDLE_SECONDS}s
admit_after = {IDLE_SECONDS}s
[terminal]
action = lend
[battery]
action = lend
"""


def say(text: str) -> None:
    print(f"\n{textwrap.fill(text, 78)}", flush=True)


def show(desktop: Desktop, *command: str) -> None:
    output = desktop.run(*command).stdout
    print(textwrap.indent(f"\n$ {' '.join(command)}\n{output}", "    "), end="", flush=True)


def start_virtual_desktop(desktop: Desktop) -> None:
    desktop.start_display()
    desktop.start_session_bus()
    desktop.start_notifyd()
    desktop.start_panel()
    desktop.start_reporter()
    desktop.start_tray()


def join_real_desktop(desktop: Desktop) -> None:
    env = {
        **os.environ,
        "PATH": desktop.cluster.env["PATH"],
        "DBUS_SYSTEM_BUS_ADDRESS": desktop.env["DBUS_SYSTEM_BUS_ADDRESS"],
        "XDG_DATA_DIRS": f"{desktop.env['XDG_DATA_DIRS']}:{os.environ.get('XDG_DATA_DIRS', '')}",
        "XDG_CONFIG_HOME": str(desktop.home()),
        "LD_PRELOAD": "",
    }
    desktop.reporter = desktop.cluster.spawn("reporter", "slurm-yield-idle", env=env)
    desktop.tray = desktop.cluster.spawn("tray", "slurm-yield-tray", env=env)


class Story:
    def __init__(self, desktop: Desktop, headless: bool) -> None:
        self.desktop = desktop
        self.headless = headless
        self.patience = 60 if headless else float("inf")
        self.job: Job = desktop.cluster.submit("--job-name=simulation", "--time=1-0",
                                               workload=["--burn"])

    def wait_job(self, stopped: bool) -> None:
        """A person may take their time, but not if our programs have gone."""
        def reached() -> bool:
            for daemon in self.desktop.agent, self.desktop.reporter:
                assert daemon.running(), f"{daemon.name} has ended:\n{daemon.log()}"
            return bool(self.job.pids()) and self.job.stopped() == stopped

        wait_for(reached, f"the job to {'stop' if stopped else 'run'}", self.patience)

    def show_queue(self) -> None:
        show(self.desktop, "squeue", "-O", "jobid:7,name:12,state:11,timeused:6,nodelist")

    def owner_leaves(self) -> None:
        say(f"The owner leaves for {IDLE_SECONDS} seconds." if self.headless else
            f"Keep your hands off the keyboard and the mouse for {IDLE_SECONDS} seconds.")
        self.wait_job(stopped=False)
        self.job.wait_state("RUNNING", self.patience)
        start = self.job.progress()
        time.sleep(1)
        steps = self.job.progress() - start
        assert steps > 0 or not self.headless, "the job makes no progress"
        say(f"The desktop is lent. The job burns a core, and made {steps:,} steps in a second.")
        self.show_queue()

    def owner_returns(self) -> None:
        say("The owner comes back and types." if self.headless else "Now type, or move the mouse.")
        hands: ContextManager[None] = (self.desktop.typing() if self.headless
                                       else contextlib.nullcontext())
        with hands:
            self.wait_job(stopped=True)
            step = self.job.progress()
            say(f"The job stopped at once, at step {step:,}. Slurm is told next.")
            wait_for(lambda: self.job.state() != "RUNNING" or not self.job.stopped())
            if self.headless:
                assert self.job.state() == "SUSPENDED", "Slurm has not suspended the job"
                assert self.job.progress() == step, "the job ran during the pause"
                assert self.desktop.cluster.drained(), "the node still admits jobs"
            self.show_queue()
            show(self.desktop, "syield", "status")

    def free_play(self) -> None:
        say("That is all there is to it. Go on, and try the tray's menu. Ctrl-C ends the demo.")
        while True:
            self.wait_job(stopped=True)
            print(f"The job is paused at step {self.job.progress():,}.", flush=True)
            self.wait_job(stopped=False)
            print("The job runs again.", flush=True)

    def end(self) -> None:
        self.job.finish()
        say("The job has completed, and its result is that of an undisturbed run.")

    def tell(self) -> None:
        self.owner_leaves()
        self.owner_returns()
        self.owner_leaves()
        if self.headless:
            assert self.desktop.tray.running(), f"the tray has ended:\n{self.desktop.tray.log()}"
        else:
            with contextlib.suppress(KeyboardInterrupt):
                self.free_play()
            self.desktop.syield("lend")
        self.end()


def main() -> None:
    headless = sys.argv[1:] == ["--headless"]
    say("Starting a private Slurm cluster. Its one node, desk1, is "
        + ("a virtual desktop." if headless else "your desktop. Look for the icon in your tray."))
    with Cluster(tracking="linuxproc") as cluster:
        desktop = cluster.desktop()
        desktop.start_agent(SETTINGS)
        (start_virtual_desktop if headless else join_real_desktop)(desktop)
        say("A colleague submits a job.")
        Story(desktop, headless).tell()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except (AssertionError, TimeoutError) as error:
        sys.exit(f"The demo failed: {error}")
