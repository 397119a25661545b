"""`meson install` from the last commit, as someone without the packages would run it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cluster import sandbox

TOP = Path(__file__).parents[2]
# Unoptimised, to be quick.
OPTIONS = ["--buildtype=plain", "-Dtests=disabled",
           f"-Dslurm_prefix={os.environ.get('SLURM_PREFIX', '')}"]


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout


def clone(work):
    # The tests run as root, in a checkout that may be a user's.
    (work / "gitconfig").write_text("[safe]\ndirectory = *\n")
    run(work, "env", f"GIT_CONFIG_GLOBAL={work}/gitconfig", "git", "clone", "--no-hardlinks", TOP,
        "clone")
    return work / "clone"


def tarball(work):
    source = clone(work)
    run(source, "meson", "setup", "build", *OPTIONS)
    run(source, "meson", "dist", "-C", "build", "--no-tests")
    run(work, "tar", "-xf", *source.glob("build/meson-dist/*.tar.xz"))
    shutil.rmtree(source)
    return next(work.glob("slurm-yield-*"))


@pytest.fixture
def installed(request, tmp_path, monkeypatch):
    """The source and the build are gone before anything runs."""
    source = request.param(tmp_path)
    prefix = sandbox.ROOT / f"from-{request.param.__name__}"
    run(source, "meson", "setup", "build", f"--prefix={prefix}", *OPTIONS)
    run(source, "nice", "meson", "install", "-C", "build")
    shutil.rmtree(source)
    monkeypatch.setenv("SLURM_YIELD_PREFIX", str(prefix))
    return prefix


@pytest.mark.timeout(900)
@pytest.mark.parametrize("installed", [clone, tarball], indirect=True)
def test_an_installed_tree_pauses_a_job_for_its_owner(installed, cluster, desktop):
    for program in desktop.agent, desktop.reporter:
        assert Path(f"/proc/{program.pid}/exe").resolve().parent == installed / "bin"
    job = cluster.running_job()
    with desktop.typing():
        job.wait_stopped()
        job.wait_state("SUSPENDED")
    job.wait_progress()
    job.finish()
