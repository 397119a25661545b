"""syield doctor, on a sound desktop and on real faults."""

import json
import os
import re
from pathlib import Path

import pytest

from cluster import wait_for
from cluster.terminal import on_terminal

# Far less than libslurm and sd-bus would wait by themselves, and ample for our own deadline.
PATIENCE = 15


def examine(desktop, **options):
    """The checks by name. Whatever is wrong must come with a fix, and set the exit status."""
    result = desktop.syield("doctor", "--json", check=False, timeout=PATIENCE, **options)
    report = json.loads(result.stdout)
    checks = {check["name"]: check for check in report["checks"]}
    assert all(checks[name]["fix"] for name in named(checks, "failed") | named(checks, "warning"))
    assert (result.returncode, report["ok"]) == ((1, False) if named(checks) else (0, True))
    return checks


def named(checks, result="failed"):
    return {name for name, check in checks.items() if check["result"] == result}


@pytest.mark.cluster(conf="SelectTypeParameters=CR_Core_Memory")
def test_a_sound_desktop_passes(cluster, desktop):
    desktop.start_session_bus()
    assert {"polkit", "tray"} <= named(examine(desktop), "warning")

    desktop.start_polkit()
    desktop.start_panel()
    checks = examine(desktop)
    assert named(checks) == set()
    assert named(checks, "ok") >= {"agent", "settings", "idle-source", "reporter", "polkit", "tray",
                                   "slurm.conf", "controller", "node", "library", "tracking",
                                   "memory"}
    swaps = Path("/proc/swaps").read_text().splitlines()[1:]
    assert checks["swap"]["result"] == ("ok" if swaps else "warning")

    text = on_terminal(desktop, "syield", "doctor", columns=60, env={"NO_COLOR": "1"})
    assert "Failures: 0." in text and max(map(len, text.splitlines())) <= 60


@pytest.mark.cluster(tracking="linuxproc")
def test_slurm_is_checked_with_the_agent_down(cluster):
    cluster.scontrol("update", "NodeName=desk1", "State=DRAIN", "Reason=new disk")
    checks = examine(cluster.desktop())
    assert named(checks) == {"agent"} and "not running" in checks["agent"]["message"]
    assert named(checks, "ok") >= {"slurm.conf", "controller", "library"}
    assert named(checks, "warning") >= {"node", "tracking", "memory"}
    assert "new disk" in checks["node"]["message"]


def test_it_answers_with_everything_hung(cluster, desktop):
    for daemon in cluster.slurmctld, desktop.agent:
        daemon.hang()
    checks = examine(desktop)
    assert named(checks) == {"agent", "controller"}
    assert "does not answer" in checks["agent"]["message"]

    cluster.slurmctld.unhang()
    desktop.system_bus.hang()
    assert named(examine(desktop)) == {"agent"}
    desktop.system_bus.unhang()


def test_a_missing_or_broken_slurm_conf_is_named(cluster, desktop):
    conf = cluster.folder / "other.conf"
    checks = examine(desktop, env={"SLURM_CONF": str(conf)})
    assert named(checks) == {"slurm.conf"} and str(conf) in checks["slurm.conf"]["message"]

    conf.write_text(cluster.conf_file.read_text() + "Nonsense=1\n")
    checks = examine(desktop, env={"SLURM_CONF": str(conf)})
    assert named(checks) == {"slurm.conf"} and "Nonsense" in checks["slurm.conf"]["message"]


def test_a_wrong_munge_key_is_told_from_a_dead_controller(cluster):
    desktop = cluster.desktop()
    munge = cluster.folder / "other-munge"
    munge.mkdir()
    (munge / "key").touch(mode=0o600)
    (munge / "key").write_bytes(os.urandom(128))
    cluster.spawn("other-munged", "munged", "--foreground", "--force", f"--socket={munge}/socket",
                  *(f"--{name}-file={munge}/{name}" for name in ("key", "pid", "seed")),
                  ready=(munge / "pid").exists)
    conf = cluster.folder / "other.conf"
    conf.write_text(cluster.conf_file.read_text().replace("/munge/", "/other-munge/"))
    checks = examine(desktop, env={"SLURM_CONF": str(conf)})
    assert named(checks) == {"agent", "controller"}
    assert "munge" in checks["controller"]["fix"]

    cluster.slurmctld.stop()
    checks = examine(desktop)
    assert named(checks) == {"agent", "controller"}
    assert "slurmctld runs" in checks["controller"]["fix"]


def test_a_wrong_node_name_is_found(cluster):
    desktop = cluster.desktop()
    desktop.start_agent("[node]\nname = desk9")
    wait_for(lambda: desktop.status()["problems"])
    checks = examine(desktop)
    assert "node" in named(checks) and "desk9" in checks["node"]["message"]
    assert checks["controller"]["result"] == "ok"


def test_an_unusable_libslurm_is_named(cluster):
    link, = cluster.prefix.glob("**/slurm-yield-link")
    needed = re.search(r"(libslurm\.so\S*) =>", cluster.run("ldd", link).stdout)[1]
    (cluster.folder / needed).write_text("damaged")
    checks = examine(cluster.desktop(), env={"LD_LIBRARY_PATH": str(cluster.folder)})
    assert named(checks) == {"agent", "library"} and needed in checks["library"]["message"]
