"""`syield-pool generate` and `check`."""

import re

import pytest

NODES = {"node0": "CPUs=2", "node1": "CPUs=2"}
GROUP = "[group physics]\nnodes = node0\nmembers = @submitter\n"
SITE_FILTER = """\
function slurm_job_submit(job)
    job.wckey = "ours"
    return job.name == "forbidden" and slurm.ERROR or slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.fixture
def site(make_site):
    return make_site(NODES, "PartitionName=main Nodes=node1 Default=YES")


def differences(site):
    result = site.pool("check", check=False)
    assert result.returncode == ("To mend it" in result.stdout), result.stderr
    return result.stdout


def test_the_sites_filter_is_kept_and_chained(site):
    own = site.folder / "job_submit.lua"
    own.write_text(SITE_FILTER)
    advice = site.generate(GROUP).stdout
    assert own.read_text() == SITE_FILTER
    assert "does not hold or load the filter" in differences(site)

    own.write_text(SITE_FILTER + re.search(r"dofile\(.*\)", advice)[0] + "\n")
    site.include()
    assert "matches" in differences(site)
    assert site.submit("--hold").fields()["Partition"] == "physics,scavenge"
    assert site.run("sbatch", "-Jforbidden", "--wrap=true", check=False).returncode


def test_only_its_own_untouched_files_are_replaced(site):
    site.adopt(GROUP)
    before = site.fragment.read_text()
    site.generate(GROUP)
    assert site.fragment.read_text() == before

    lua = (site.folder / "job_submit.lua").read_text()
    for text in before + "MaxJobCount=5\n", "# ours\n":
        site.fragment.write_text(text)
        result = site.generate(GROUP.replace("physics", "maths"), check=False)
        assert result.returncode == 1 and str(site.fragment) in result.stderr
        assert site.fragment.read_text() == text
        assert (site.folder / "job_submit.lua").read_text() == lua


def test_check_says_what_differs(site):
    site.generate(GROUP)
    found = differences(site)
    for words in ("put PreemptType=preempt/partition_prio", "partition physics is missing",
                  "put JobSubmitPlugins=lua in slurm.conf"):
        assert words in found
    site.include()
    assert "matches" in differences(site)

    site.scontrol("update", "PartitionName=physics", "PriorityTier=1")
    site.scontrol("update", "PartitionName=main", "Nodes=node[0-1]", "PreemptMode=OFF")
    site.scontrol("update", "NodeName=node1", "AvailableFeatures=new")
    site.head.configure(GROUP + "[route]\nbatch_prefers = fast\ninteractive_prefers = New")
    found = differences(site)
    for words in ("PriorityTier is 1 and should be 10", "cannot take node0 back",
                  "no longer matches", "No node has the feature fast",
                  "No node has the feature New"):
        assert words in found


def test_a_bad_pool_conf_is_refused_with_its_cause(site):
    for text, cause in {
        GROUP.replace("node0", "node7"): "no node node7",
        GROUP.replace("@submitter", "@nobody-here"): "no Unix group nobody-here",
        GROUP.replace("@submitter", "nobody"): "Slurm admits only groups",
        GROUP.replace("physics", "a$b"): "lower-case letters",
        GROUP + GROUP.replace("physics", "maths"): "already belongs to physics",
        GROUP + "cores = -1": "not a whole number",
        "[route]\ngpu = main": "pairs of two partitions",
        "[route]\ngpu = main:gpu": "no partition gpu",
        "[route]\nsmall = main:any\nsmall_cpus = 1": "needs a pair for main in gpu",
        "[route]\nsmall_cpus = 1": "go together",
        "[route]\nusers = nemo": "no user or group nemo",
        "[route]\nbatch_prefers = a|b": "one feature",
    }.items():
        result = site.generate(text, check=False)
        assert result.returncode == 1 and cause in result.stderr, text
    assert not site.fragment.exists()
    assert site.pool("generate", check=False).returncode == 2
