"""The submit filter, in a real controller."""

import re

import pytest

from cluster import stays, wait_for

GPU_NODE = "Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:a100:2"
NODES = {
    "desk1": "CPUs=16 RealMemory=64000 Features=fast",
    "fast1": "CPUs=8 RealMemory=8000 Features=fast,new",
    "slow1": "CPUs=8 RealMemory=16000 Features=slow,old",
    "gpu1": GPU_NODE,
}
CONF = """
    GresTypes=gpu
    PartitionName=batch Nodes=desk1,fast1,slow1 Default=YES
    PartitionName=gpu Nodes=gpu1 MaxTime=60
    PartitionName=other Nodes=slow1,gpu1
"""
GRES = "NodeName=gpu1 Name=gpu Type=a100 File=/dev/null,/dev/zero\n"
ROUTE = """
    [desktops lab]
    nodes = desk1
    [route]
    users = submitter, @owner
    gpu = batch:gpu, other:gpu
    small = batch:any
    small_cpus = 4
    batch_prefers = fast
    interactive_prefers = slow
"""


@pytest.fixture
def site(make_site):
    site = make_site(NODES, CONF, GRES)
    site.adopt(ROUTE)
    return site


def held(site, options, user=None):
    return site.submit("--hold", *options.split(), script="true", user=user).fields()


def placed(job):
    job.wait_state("RUNNING")
    return job.fields()["NodeList"]


def node_of_srun(site):
    return site.run("srun", "-c8", "printenv", "SLURMD_NODENAME", user="submitter").stdout.strip()


def test_jobs_get_the_partitions_for_their_size(site):
    cases = {
        "": "batch,any", "-n4": "batch,any", "-n5": "batch", "-c4": "batch,any", "-c5": "batch",
        "-n2 -c2": "batch,any", "-n2 -c3": "batch", "--ntasks-per-node=4": "batch,any",
        "--ntasks-per-node=3 -c2": "batch", "-N1 -n4 --ntasks-per-node=8": "batch,any",
        "--mincpus=5": "batch", "--exclusive": "batch", "--exclusive=user": "batch",
        "-p other": "other", "--mem=12G": "batch", "-C old": "batch", "-w fast1": "batch",
        "--gres=gpu": "gpu", "--gres=gpu:2": "gpu", "--gres=gpu:a100:1": "gpu", "--gpus=1": "gpu",
        "--gpus-per-node=a100:2": "gpu", "-n2 --gpus-per-task=1": "gpu",
        "--gpus=1 --cpus-per-gpu=2": "gpu", "--gres=gpu:0": "batch,any",
        "-p other --gpus=1 -t 60": "gpu", "-p other --gpus=1 -t 61": "other",
    }
    assert {options: held(site, options)["Partition"] for options in cases} == cases
    assert held(site, "", "owner")["Partition"] == "batch,any"
    outsider = held(site, "--no-requeue", "stranger")
    assert (outsider["Partition"], outsider["ExcNodeList"]) == ("batch", "(null)")
    assert "Prefer" not in outsider

    told = site.run("sbatch", "-H", "--no-requeue", "--wrap=true", user="submitter").stderr
    assert re.findall(r"slurm-yield: ([^,;\n]*)", told) == [
        "partition batch", "kept off the desktops", "prefers fast nodes"]


def test_tasks_spread_evenly_over_the_nodes_asked_for(make_site):
    site = make_site({"cpu1": "CPUs=8", "cpu2": "CPUs=8", "gpu1": GPU_NODE, "gpu2": GPU_NODE}, """
        GresTypes=gpu
        PartitionName=batch Nodes=cpu[1-2] Default=YES
        PartitionName=gpu Nodes=gpu[1-2]
    """, GRES.replace("gpu1", "gpu[1-2]"))
    site.adopt("[route]\ngpu = batch:gpu\nsmall = batch:any\nsmall_cpus = 4")
    cases = {"-N2": "batch,any", "-N2 -n8": "batch,any", "-N2 -n9": "batch", "-n8": "batch",
             "-N2 -n4 -c2": "batch,any", "-N2 -n5 -c2": "batch", "-N2 --ntasks-per-node=5": "batch",
             "-N2 --ntasks-per-node=2 -c2": "batch,any", "-N2 --gpus=4": "gpu"}
    assert {options: held(site, options)["Partition"] for options in cases} == cases


def test_small_jobs_take_spare_cores_and_gpu_jobs_still_start(site):
    generated = (site.folder / "slurm-yield-gres.conf").read_text()
    assert "File=/dev/nvidia1 Cores=4-7" in generated
    (site.folder / "gres.conf").write_text(
        generated.replace("nvidia0", "null").replace("nvidia1", "zero"))
    site.slurmd["gpu1"].restart()

    for _ in range(20):
        site.sleeper("-c2")
    wait_for(lambda: len(site.running()) == 18)
    assert site.running().count(("gpu1", "any")) == 2
    for _ in range(2):
        assert placed(site.sleeper("--gpus=1", "-c2")) == "gpu1"


def test_preferences_give_way_and_constraints_hold(site):
    assert node_of_srun(site) == "slow1"
    site.scontrol("update", "NodeName=desk1", "State=DRAIN", "Reason=away")
    for constraint, node in ("old", "slow1"), ("old|new", "fast1"), ("fast&new", "fast1"):
        job = site.sleeper("-c8", "-C", constraint)
        assert placed(job) == node
        site.run("scancel", job.id)
        job.wait_state("CANCELLED")

    changed = site.sleeper("--hold", "-c8")
    site.run("scontrol", "update", f"JobId={changed.id}", "Features=old", user="submitter")
    site.scontrol("release", changed.id)
    assert placed(changed) == "slow1"
    assert node_of_srun(site) == "fast1"
    site.run("scancel", changed.id)
    changed.wait_state("CANCELLED")
    assert [placed(site.sleeper("-c8")) for _ in range(2)] == ["fast1", "slow1"]

    site.scontrol("update", "NodeName=desk1", "State=RESUME")
    constrained = site.sleeper("-c8", "-C", "new")
    stays(lambda: constrained.state() == "PENDING", 3)


def test_desktops_fill_last_and_only_with_jobs_that_can_bear_a_pause(make_site):
    site = make_site(NODES, CONF, GRES)
    site.adopt("[desktops lab]\nnodes = desk1")
    cases = {
        "": "(null)", "--no-requeue": "desk1", "-N2": "desk1", "--comment=no-desktops": "desk1",
        "--no-requeue -x fast1": "desk1,fast1", "--no-requeue --comment=desktops-ok": "(null)",
        "--no-requeue -w desk1": "(null)", "-N3": "(null)", "--no-requeue -c9": "(null)",
        "--no-requeue --mem=20G": "(null)", "-N2 -x slow1": "slow1",
    }
    assert {options: held(site, options)["ExcNodeList"] for options in cases} == cases
    assert "since it is interactive" in site.run("srun", "true", user="submitter").stderr

    assert "missing on desk1" in site.pool("check", check=False).stdout
    site.head.start()
    wait_for(lambda: site.pool("check", check=False).returncode == 0)
    assert site.node("desk1")["ActiveFeatures"] == "fast,desktop"
    assert held(site, "--no-requeue -C desktop")["ExcNodeList"] == "(null)"
    assert [placed(site.sleeper("-c8")) == "desk1" for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize("limits", ["NO", "ALL"])
def test_whatever_slurm_would_run_still_runs(make_site, limits):
    """The stranger is no pilot, and so shows what Slurm does alone."""
    site = make_site(NODES, f"""{CONF}
    EnforcePartLimits={limits}
    SelectTypeParameters=CR_Core_Memory
    DefMemPerCPU=500""", GRES)
    site.adopt(ROUTE)
    requests = [
        "-c16", "-c9 --no-requeue", "-n32", "-n17", "-N3", "-N2-3 -n20", "-N2 -c9 -n2", "--mem=0",
        "--mem=12G", "--mem=40G --no-requeue", "--mem-per-cpu=3G -c4", "--mem-per-cpu=2G -n9",
        "-C slow", "-C fast -c16 --no-requeue", "-C [fast|slow] -N2", "-C fast*2 -N2", "-C old|new",
        "-C (fast&new)|old --mem=12G", "-x fast1", "-x fast1,slow1 --no-requeue", "-w slow1",
        "-w desk1,slow1", "-w fast1 -N3", "--exclusive", "--cores-per-socket=1 --no-requeue",
        "--sockets-per-node=16 --no-requeue", "--ntasks-per-node=16 --no-requeue", "--prefer=slow",
        "-p other --gpus=2 -t 100", "-p other -N2 --gpus=1", "-p batch,other -N3", "-t UNLIMITED",
        "--array=1-2", "--comment=no-desktops -c16", "--comment=%s%n\"", "-N1 : -N2",
    ]

    def submit(options, user):
        return site.run("sbatch", "-o/dev/null", *options.split(), "--wrap=true", user=user,
                        check=False)

    accepted = [options for options in requests
                if submit(f"--test-only {options}", "stranger").returncode == 0]
    assert len(accepted) >= len(requests) - 4
    results = {options: submit(options, "submitter") for options in accepted}
    assert not {options: one.stderr for options, one in results.items() if one.returncode}
    try:
        wait_for(lambda: not site.run("squeue", "-h").stdout, timeout=150)
    except TimeoutError:
        pytest.fail(site.run("squeue", "-o%i %P %T %r %f").stdout + str(list(enumerate(accepted))))
    assert set(site.run("squeue", "-hrtall", "-o%T").stdout.split()) == {"COMPLETED"}
    assert "slurm-yield:" not in site.slurmctld.log()
