"""The margin, with Slurm's power saving. A node's power is its slurmd."""

import json

import pytest

from cluster import stays, wait_for


@pytest.fixture
def make_pool(make_site):
    def make(nodes, conf, pool_conf, **options):
        site = make_site(dict.fromkeys(nodes.split(), "CPUs=1"), conf)
        site.save_power(**options)
        site.adopt(pool_conf)
        return site

    return make


def counts(site, partition="main"):
    rows = json.loads(site.pool("status", "--json").stdout)["partitions"]
    row = next(row for row in rows if row.pop("name") == partition)
    return {standing: count for standing, count in row.items() if count}


def states(site):
    return " ".join(site.run("sinfo", "-Nho", "%t", "-p", "main").stdout.split())


def test_the_margin_is_kept_and_a_dead_node_is_replaced(make_pool):
    site = make_pool("node1 node2 node3 node4 node5", "PartitionName=main Nodes=ALL Default=YES",
                     "[margin main]\nidle = 2\noff_after = 4s")
    assert "matches" in site.pool("check").stdout
    assert "Program" not in site.fragment.read_text()
    site.head.start()
    wait_for(lambda: states(site) == "idle idle idle~ idle~ idle~")
    assert counts(site) == {"free": 2, "asleep": 3}

    site.sleeper()
    wait_for(lambda: states(site) == "alloc idle idle idle~ idle~")
    (site.folder / "dead-node4").touch()
    site.sleeper()
    wait_for(lambda: states(site) == "alloc alloc idle down~ idle", timeout=60)
    assert counts(site) == {"free": 2, "busy": 2, "broken": 1}
    assert site.switches()[3:] == ["up node3", "up node4", "up node5"]
    assert "WITH OWNER" in site.pool("status").stdout

    site.wake_sleepers()
    wait_for(lambda: len(site.switches()) > 7)
    assert counts(site) == {"free": 2, "asleep": 2, "broken": 1}
    stays(lambda: len(site.switches()) == 8, 7)


def test_overlapping_partitions_each_keep_theirs(make_pool):
    site = make_pool("node1 node2 node3 node4", """
        PartitionName=main Nodes=ALL Default=YES
        PartitionName=big Nodes=node[3-4]
    """, "[margin main]\nidle = 1\noff_after = 2s\n[margin big]\nidle = 1\noff_after = 2s")
    site.head.start()
    wait_for(lambda: states(site) == "idle~ idle~ idle idle~")
    site.sleeper()
    wait_for(lambda: states(site) == "idle~ idle~ alloc idle")
    assert site.switches()[3:] == ["up node4"]


def test_what_is_in_use_or_not_ours_stays_on(make_pool):
    site = make_pool("desk1 desk2 desk3 desk4 node1 node2 node3 node4", """
        PartitionName=main Nodes=ALL Default=YES
        SuspendExcNodes=node3
    """, "[margin main]\nidle = 0\noff_after = 2s\n[desktops lab]\nnodes = desk1")
    job = site.sleeper("-w", "node1")
    job.wait_state("RUNNING")
    site.scontrol("suspend", job.id)
    site.scontrol("update", "NodeName=node2", "State=DRAIN", "Reason=new disk")
    site.desktop("desk2").start_agent()
    for name in "desk3", "desk4":
        site.desktop(name).start_agent("[power]\nmay_sleep = yes")
    refusal = site.pool("set", "desk2", "power.may_sleep", "yes", check=False)
    assert refusal.returncode == 1 and "owner to set" in refusal.stderr
    site.desktop("desk3").syield("pause")
    wait_for(lambda: site.drained("desk3"))
    site.head.wait("desk2", state="lending")

    site.head.start()
    wait_for(lambda: len(site.switches()) == 2)
    stays(lambda: sorted(site.switches()) == ["down desk4", "down node4"], 7)
    assert counts(site) == {"free": 4, "asleep": 2, "owner": 1, "held": 1}
    assert site.node("node2")["Reason"].startswith("new disk")
    site.scontrol("resume", job.id)
    site.wake_sleepers()
    job.wait_state("COMPLETED")


def test_a_desktop_that_drained_itself_on_its_way_down_is_woken(make_pool):
    site = make_pool("desk1 node1", "PartitionName=main Nodes=ALL Default=YES",
                     "[margin main]\nidle = 0\noff_after = 2s")
    desktop = site.desktop()
    desktop.start_agent("[power]\nmay_sleep = yes")
    site.head.wait(state="lending")
    site.scontrol("update", "NodeName=node1", "State=DRAIN", "Reason=not now")
    site.head.start()
    wait_for(lambda: site.switches() == ["down desk1"])
    desktop.agent.kill()
    # As the agent does when logind announces the shutdown.
    site.scontrol("update", "NodeName=desk1", "State=DRAIN", "Reason=slurm-yield: with its owner")
    assert counts(site) == {"asleep": 1, "held": 1}

    site.head.reload("[margin main]\nidle = 1")
    wait_for(lambda: site.switches() == ["down desk1", "up desk1"])
    desktop.agent.start()
    site.sleeper().wait_state("RUNNING")


def test_check_asks_for_power_saving(make_site):
    site = make_site({"node1": "CPUs=1"}, "PartitionName=main Nodes=ALL")
    assert "no partition mian" in site.generate("[margin mian]\nidle = 1", check=False).stderr
    assert "such as 2-8" in site.generate("[margin main]\nidle = 8-2", check=False).stderr
    site.adopt("[margin main]\nidle = 2-8")
    assert site.scontrol("show", "config").count("bin/slurm-yield-wake") == 1
    found = site.pool("check", check=False).stdout
    assert "SuspendProgram is not set" in found and "put SuspendTime=31536000" in found
    assert "has only 1 of the 2 nodes" in found


LISTENER = """
import socket
listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
listener.bind(("", 9))
print("ready", flush=True)
while True:
    print(listener.recv(999).hex(), flush=True)
"""


def test_wake_on_lan_reaches_the_nodes_network(make_pool):
    """Both ends of the wire are in network namespaces of this test's own."""
    wake = "ip netns exec head slurm-yield-wake --ethers ethers"
    site = make_pool("node1 node2", "PartitionName=main Nodes=ALL Default=YES",
                     "[margin main]\nidle = 1\noff_after = 2s", resume=f'{wake} "$node"')
    for name in "head", "lan":
        site.run("ip", "netns", "add", name)
        site.cleanup.callback(site.run, "ip", "netns", "delete", name)
    site.run("ip", "-n", "head", "link", "add", "name", "wire", "type", "veth", "peer", "name",
             "wire", "netns", "lan")
    for name, address in ("head", "192.0.2.1/24"), ("lan", "192.0.2.2/24"):
        site.run("ip", "-n", name, "address", "add", address, "dev", "wire")
        site.run("ip", "-n", name, "link", "set", "wire", "up")
    for folder in site.folder, site.work:
        (folder / "ethers").write_text(
            "\ufeff02:00:00:00:00:01 Node1\r\n# the lab\r\n  2:0:0:0:0:A\tnode2.lab.example")
    listener = site.spawn("listener", "ip", "netns", "exec", "lan", "python3", "-c", LISTENER)
    wait_for(lambda: "ready" in listener.log())

    def packets(mac):
        return listener.log().split().count("ff" * 6 + mac * 16)

    site.head.start()
    wait_for(lambda: states(site) == "idle idle~")
    site.sleeper()
    wait_for(lambda: packets("02000000000a") == 3)
    assert packets("020000000001") == 0

    result = site.run(*wake.split(), "--to", "192.0.2.2", "Node[1,7]", check=False)
    assert result.returncode == 1 and "no line for Node7" in result.stderr
    wait_for(lambda: packets("020000000001") == 3)
    assert site.run(*wake.split(), "node[1-", check=False).returncode == 2
