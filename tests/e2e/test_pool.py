"""The admin's side: status, settings and holds, through the nodes' records in Slurm."""

import concurrent.futures
import json
import re
import time

import pytest

from cluster import stays, wait_for
from cluster.head import Head, hurry, start_on_first

HELD = "slurm-yield: held by the admin"


@pytest.fixture
def head(cluster):
    return Head(cluster)


def record(cluster, field, node="desk1"):
    found = re.search(rf"^ *{field}=(.*)$", cluster.scontrol("show", "node", node), re.M)
    return found[1] if found else ""


def setting(desktop, key):
    row = next(line for line in desktop.syield("config").stdout.splitlines()
               if line.startswith(f"{key} "))
    return row.split()[1:]


def lending(cluster, node):
    desktop = cluster.desktop(node)
    desktop.start_display()
    desktop.start_agent()
    desktop.start_reporter()
    desktop.wait_state("lending")
    return desktop


@pytest.mark.timeout(400)
@pytest.mark.cluster(nodes=3)
def test_a_working_day(cluster, head):
    first, second, third = (lending(cluster, node) for node in cluster.nodes)
    jobs = [cluster.running_job("-w", node) for node in cluster.nodes]
    for node in cluster.nodes:
        head.wait(node, state="lending", running=1, paused=0, trouble=[])

    # The admin sets a policy for the partition. The third agent finds it by itself.
    head.pool("set", "main", "input.idle_after", "3 seconds")
    for desktop in first, second:
        hurry(desktop)

    # One owner sits down, and another takes the machine until later.
    second.syield("pause", "--for", "3h")
    with first.typing():
        head.wait("desk1", state="paused", running=0, paused=1, until=None)
        head.wait("desk2", state="paused", paused=1, until=second.status()["until"])
        for job in jobs[:2]:
            job.wait_state("SUSPENDED")
        assert "No end is set" in head.pool("why", jobs[0].id, user="submitter").stdout
        assert "may go on at" in head.pool("why", jobs[1].id, user="submitter").stdout
        table = head.pool("status", user="stranger").stdout
        assert re.search(r"desk1 +paused +- +0 +1 ", table), table
        assert re.search(r"input.idle_after = 3s +desk\[1-3\]", table), table
        public = cluster.scontrol("show", "node", "desk[1-2]")
        told = " ".join(re.findall(r"(?:Comment|Reason)=.*", public))
        assert not re.search("input|keyboard|choice|submitter|61001", told), told

    # Over lunch the admin holds two machines. The first one's job goes on, but no other starts.
    head.pool("hold", "desk[1-2]")
    assert cluster.drained("desk1")
    waiting = cluster.submit("-w", "desk1")
    jobs[0].wait_progress()
    wait_for(lambda: first.status()["reason"] == "hold")
    head.wait("desk1", state="held", policy="applied", running=1)
    assert waiting.state() == "PENDING"

    # The second owner's pause outlasts the hold.
    head.pool("release", "main")
    for desktop in first, second:
        hurry(desktop)
    waiting.wait_progress()
    wait_for(lambda: cluster.node("desk2")["Reason"].startswith("slurm-yield: with its owner"))
    assert jobs[1].state() == "SUSPENDED" and jobs[1].stopped()

    # In the evening all is lent again, and no job has lost any work.
    second.syield("auto")
    head.wait("desk3", policy="applied", timeout=120)
    assert setting(third, "input.idle_after") == ["pool", "3s"]
    for job in *jobs, waiting:
        job.wait_progress()
        job.finish()
        assert job.fields()["Restarts"] == "0"
    for node in cluster.nodes:
        head.wait(node, state="lending", running=0, policy="applied", hold=None, trouble=[])
    assert sum(head.status("desk3")["lent_seconds_by_day"]) > 10
    assert re.search(r"^desk3 .* 0\.\d ▁ ", head.pool("status", "--week").stdout, re.M)

    third.agent.stop()
    head.wait("desk3", state="unknown", trouble=["agent-stopped"])


@pytest.mark.parametrize("extra", ['{"rack": 4.10, "row": [1, 2]}', "asset 17 {blue}"])
def test_the_sites_text_is_kept_and_orders_outlast_the_controller(cluster, head, desktop, extra):
    cluster.scontrol("update", "NodeName=desk1", f"Extra={extra}", "Comment=room [12]")
    desktop.agent.hang()
    head.pool("set", "desk1", "terminal.action", "DRAIN")
    assert head.status()["policy"] == "pending"
    if extra.startswith("{"):
        assert json.loads(record(cluster, "Extra"))["row"] == [1, 2]
    cluster.scontrol("reconfigure")
    # Not by a signal: a newer controller is another process after a reconfigure.
    cluster.scontrol("shutdown", "slurmctld")
    cluster.slurmctld.wait()
    cluster.slurmctld.start()
    desktop.agent.unhang()
    hurry(desktop)
    head.wait(policy="applied", settings={"terminal.action": "drain"})
    assert record(cluster, "Comment").startswith("room [12] [slurm-yield ")

    head.pool("unset", "desk1", "terminal.action")
    assert record(cluster, "Extra") == extra
    hurry(desktop)
    head.wait(policy=None)
    assert setting(desktop, "terminal.action") == ["default", "pause"]


def test_orders_hold_with_the_controller_down(cluster, head, desktop):
    head.pool("set", "desk1", "battery.action", "evict")
    head.pool("hold", "desk1", "--for", "1h")
    hurry(desktop)
    head.wait(policy="applied")
    cluster.slurmctld.stop()
    desktop.agent.restart()
    assert setting(desktop, "battery.action") == ["pool", "evict"]
    wait_for(lambda: desktop.status()["reason"] == "hold")
    assert abs(desktop.status()["until"] - time.time() - 3600) < 300
    cluster.slurmctld.start()
    head.wait(state="held", trouble=[])


def test_no_write_is_lost_among_admins_and_the_agent(cluster, head, desktop):
    wanted = {f"{trigger}.action": "drain" for trigger in ("terminal", "battery", "programs")}
    with concurrent.futures.ThreadPoolExecutor(5) as threads:
        calls = [threads.submit(head.pool, "set", "desk1", *pair) for pair in wanted.items()]
        while not all(call.done() for call in calls):
            for choice in "pause", "auto":
                desktop.syield(choice)
    for call in calls:
        call.result()
    desktop.syield("pause")
    hurry(desktop)
    head.wait(state="paused", settings=wanted, policy="applied")


def test_bad_orders_are_never_sent(cluster, head):
    for code, complaint, *arguments in (
            (1, "did you mean pause?", "set", "desk1", "input.action", "puase"),
            (1, "did you mean input.idle_after?", "set", "desk1", "input.idle", "5min"),
            (1, "own agent.conf", "set", "desk1", "node.owners", "stranger"),
            (1, "is a path", "set", "desk1", "programs.names", "/bin/sh"),
            (1, "no node or partition desk2", "set", "desk[1-2]", "input.action", "drain"),
            (2, "not a list", "hold", "desk[1-99999999]"),
            (2, "not a list", "hold", "desk[1"),
            (2, "not both", "hold", "desk1", "--for", "1h", "--until", "9:00"),
            (2, "needs NODES", "release")):
        result = head.pool(*arguments, check=False)
        assert (result.returncode, complaint in result.stderr) == (code, True), result.stderr
    result = head.pool("hold", "desk1", user="stranger", check=False)
    assert result.returncode == 1 and "takes root" in result.stderr
    assert not record(cluster, "Extra") and not cluster.drained()
    head.pool("release", "desk1")
    head.pool("unset", "main", "hours.work")


def test_the_agent_does_not_trust_its_orders(cluster, head, desktop):
    orders = {"node.owners": "stranger", "hours.fit": 7, "no.such": "x", "hours.action": "drain"}
    extra = json.dumps({"slurm-yield": {"format": 1, "set": orders}})
    cluster.scontrol("update", "NodeName=desk1", f"Extra={extra}")
    hurry(desktop)
    head.wait(policy="refused", trouble=["orders-refused"])
    assert setting(desktop, "node.owners") == ["file", "owner"]
    assert desktop.syield("pause", user="stranger", check=False).returncode == 1

    cluster.scontrol("update", "NodeName=desk1", f"Extra={extra[:40]}")
    desktop.syield("pause")
    head.wait(state="paused", policy="refused")
    assert setting(desktop, "hours.action") == ["pool", "drain"]
    head.pool("release", "desk1")
    hurry(desktop)
    head.wait(policy=None, trouble=[])


def test_a_hold_outlasts_the_owner_and_the_agent(cluster, head, desktop):
    head.pool("hold", "desk1")
    assert cluster.node()["Reason"].startswith(HELD)
    waiting = cluster.submit()
    desktop.syield("pause")
    head.wait(state="paused", policy="applied")
    desktop.syield("lend")
    wait_for(lambda: desktop.status()["reason"] == "hold")
    assert "admin" in desktop.syield("status").stdout
    desktop.agent.restart()
    desktop.agent.stop()
    desktop.run_agent("--release")
    stays(lambda: waiting.state() == "PENDING", 2)
    assert cluster.node()["Reason"].startswith(HELD)

    head.pool("release", "desk1")
    waiting.wait_progress()


def test_a_timed_hold_ends_and_leaves_an_admins_drain(cluster, head, desktop):
    head.pool("hold", "desk1", "--for", "4s")
    hurry(desktop)
    cluster.running_job()

    cluster.scontrol("update", "NodeName=desk1", "State=DRAIN", "Reason=new disk")
    head.pool("hold", "desk1")
    hurry(desktop)
    head.wait(policy="applied", state="drained")
    head.pool("release", "desk1")
    hurry(desktop)
    head.wait(policy=None)
    assert cluster.node()["Reason"].startswith("new disk")


def test_status_shows_trouble(cluster, head, desktop):
    desktop.configure("[input]\naction = puase")
    hurry(desktop)
    head.wait(trouble=["settings"])
    assert "agent.conf has a fault" in head.pool("status").stdout

    desktop.agent.kill()
    comment = record(cluster, "Comment")
    today = int(re.search(r"days=\d+-(\d+)", comment)[1])
    comment = re.sub(r"days=.*]", f"days={today - 9}-{today} lent=0,0,0,0,0,0,0]", comment)
    comment = re.sub(r" at=\d+", f" at={int(time.time()) - 1000}", comment)
    cluster.scontrol("update", "NodeName=desk1", f"Comment={comment}")
    head.wait(state="unknown", running=None, trouble=["agent-silent", "never-lent"])


@pytest.mark.cluster(nodes=2)
def test_a_submitter_learns_why_and_moves_the_job(cluster, head, desktop):
    job, fixed = start_on_first(cluster), start_on_first(cluster, "--no-requeue")

    def as_submitter(*arguments, **options):
        return head.pool(*arguments, user="submitter", check=False, **options)

    assert "is not paused" in as_submitter("why", job.id).stdout
    assert "not paused" in as_submitter("move", job.id, "--yes").stderr
    desktop.syield("pause")
    wait_for(lambda: all(one.fields().get("AdminComment") for one in (job, fixed)))
    assert f"syield-pool move {job.id}" in as_submitter("why", job.id).stdout
    assert "cannot be requeued" in as_submitter("move", fixed.id, "--yes").stderr
    assert "only they" in head.pool("move", job.id, "-y", user="stranger", check=False).stderr
    assert "no job 999" in as_submitter("why", 999).stderr
    assert as_submitter("why", "1;ls").returncode == 2
    declined = as_submitter("move", job.id, input="n\n")
    assert declined.returncode == 1 and "loses up to" in declined.stdout
    assert job.state() == "SUSPENDED"

    assert as_submitter("move", job.id, input="y\n").returncode == 0
    job.wait_progress("desk2")
    job.finish()


def test_completion(cluster):
    def complete(*words):
        script = (f"source {cluster.prefix}/share/bash-completion/completions/syield-pool;"
                  'COMP_WORDS=(syield-pool "$@"); COMP_CWORD=$#;'
                  '_syield_pool syield-pool "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}";'
                  'echo "${COMPREPLY[@]}"')
        return cluster.run("bash", "-c", script, "bash", *words).stdout.split()

    assert complete("rel") == ["release"]
    assert complete("set", "") == ["desk1", "main"]
    assert complete("--config", "x", "set", "main", "hours.w") == ["hours.work"]
    assert complete("set", "main", "node.") == []
    assert complete("hold", "desk1", "--") == ["--for", "--until"]
