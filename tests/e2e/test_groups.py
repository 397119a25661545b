"""Groups that scavenge each other. The users owner and submitter each stand for one."""

import pytest

from cluster import stays, wait_for

NODES = {f"node{number}": "CPUs=1" for number in range(6)}
GROUPS = """
    [group physics]
    nodes = node[0-2]
    members = @owner
    [group biology]
    nodes = node[3-5]
    members = submitter
"""
OWN = {"owner": [(f"node{number}", "physics") for number in (0, 1, 2)],
       "submitter": [(f"node{number}", "biology") for number in (3, 4, 5)]}


@pytest.fixture
def site(make_site):
    site = make_site(NODES, "PartitionName=none Nodes=\"\" Default=YES")
    site.adopt(GROUPS)
    return site


@pytest.mark.parametrize("first, second", [("owner", "submitter"), ("submitter", "owner")])
def test_a_group_fills_all_nodes_until_the_other_wants_its_own(site, first, second):
    assert "matches" in site.pool("check").stdout
    jobs = [site.sleeper(user=first) for _ in range(3)]
    wait_for(lambda: site.running(first) == OWN[first])
    scavengers = [site.sleeper(user=first) for _ in range(3)]
    wait_for(lambda: len(site.running(first)) == 6)

    jobs += [site.sleeper(user=second) for _ in range(3)]
    wait_for(lambda: site.running(second) == OWN[second])
    assert site.running(first) == OWN[first]

    site.wake_sleepers()
    for job in jobs + scavengers:
        job.wait_state("COMPLETED", 60)
    assert [job.fields()["Restarts"] for job in jobs + scavengers] == list("000000111")


def test_what_cannot_be_requeued_or_opts_out_never_scavenges(site):
    for _ in range(3):
        site.sleeper(user="owner").wait_state("RUNNING")
    stayers = [site.sleeper(*options.split(), user="owner") for options in (
        "--no-requeue", "--comment=no-scavenge", "--no-requeue -p scavenge",
        "--no-requeue -p physics,scavenge")]
    assert [job.fields()["Partition"] for job in stayers] == ["physics"] * 4
    stays(lambda: site.running() == OWN["owner"], 2)
    assert "partition physics\n" in site.run("srun", "--test-only", "true", user="owner").stderr

    assert "scavenge" in site.sleeper("-N4", "--hold", user="owner").fields()["Partition"]
    wide = site.run("sbatch", "-N4", "-p", "scavenge", "--no-requeue", "--wrap=true", user="owner")
    assert "fits only in scavenge" in wide.stderr
    # Older controllers refuse such a job, and newer ones leave it waiting.
    site.run("sbatch", "-p", "biology", "--wrap=sleep 99", user="owner", check=False)
    stays(lambda: "biology" not in dict(site.running()).values(), 2)
    trespasser = site.sleeper("-p", "biology,scavenge", user="stranger")
    assert trespasser.fields()["Partition"] == "scavenge"


def test_groups_own_a_number_of_cores(make_site):
    site = make_site({"node0": "CPUs=3", "node1": "CPUs=3"}, "PartitionName=none Nodes=\"\"")
    site.start_accounting("owner", "submitter")
    site.generate("""
        [group physics]
        nodes = node[0-1]
        cores = 4
        members = @owner
        [group biology]
        nodes = node[0-1]
        cores = 2
        members = @submitter
    """)
    assert "no QOS physics with GrpTRES=cpu=4" in site.pool("check", check=False).stdout
    site.include()
    site.run("sh", site.folder / "slurm-yield-qos.sh")
    assert "matches" in site.pool("check").stdout

    def partitions(user):
        return sorted(partition for _, partition in site.running(user))

    jobs = [site.sleeper(user="owner") for _ in range(6)]
    wait_for(lambda: partitions("owner") == ["physics"] * 4 + ["scavenge"] * 2)
    jobs += [site.sleeper(user="submitter") for _ in range(3)]
    wait_for(lambda: partitions("submitter") == ["biology"] * 2)
    assert partitions("owner") == ["physics"] * 4

    site.wake_sleepers()
    for job in jobs:
        job.wait_state("COMPLETED", 60)


def test_a_groups_own_nodes_come_before_any_preferred_ones(make_site):
    fast = dict.fromkeys(["node0", "node5"], "CPUs=1 Features=fast")
    site = make_site({**NODES, **fast}, "PartitionName=none Nodes=\"\"")
    site.adopt(GROUPS + "    [route]\n    batch_prefers = fast")
    assert site.sleeper("--no-requeue", user="owner").fields()["Prefer"] == "fast"
    for _ in range(2):
        assert "Prefer" not in site.sleeper(user="owner").fields()
    wait_for(lambda: site.running() == OWN["owner"])
