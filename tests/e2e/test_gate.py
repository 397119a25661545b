"""Who may do what on the bus, and that the bus is as its XML says."""

import contextlib
import json
import os
import xml.etree.ElementTree as ElementTree

import pytest

from cluster import wait_for

NAME, PATH = "org.slurmyield.Agent1", "/org/slurmyield/Agent1"
ZEROES = {"x": ["0"], "u": ["0"], "t": ["0"], "b": ["false"], "s": ["input.action"], "au": ["0"]}


def documented(cluster):
    file = cluster.prefix / f"share/dbus-1/interfaces/{NAME}.xml"
    return ElementTree.parse(file).find("interface")


def calls(cluster):
    """A well-formed busctl command for each documented method."""
    for method in documented(cluster).iter("method"):
        types = [arg.get("type") for arg in method.iter("arg") if arg.get("direction") == "in"]
        yield ["busctl", "--system", "call", NAME, PATH, NAME, method.get("name"), "".join(types),
               *(word for kind in types for word in ZEROES[kind])]


def outline(interface):
    return sorted((member.tag, member.get("name"), member.get("type"), member.get("access"),
                   [(arg.get("type"), arg.get("direction", "out")) for arg in member.iter("arg")],
                   [note.get("value") for note in member.iter("annotation")])
                  for member in interface)


def test_the_bus_is_as_documented_and_anyone_may_read_it(cluster, desktop):
    live = desktop.run("gdbus", "introspect", "--system", "--xml", "--dest", NAME, "--object-path",
                       PATH, user="stranger").stdout
    assert outline(ElementTree.fromstring(live).find(f"interface[@name='{NAME}']")) == \
        outline(documented(cluster))
    assert desktop.run("busctl", "--system", "get-property", NAME, PATH, NAME, "State",
                       user="stranger").stdout == 's "lending"\n'


@pytest.mark.parametrize("polkit", [False, True], ids=["no-polkit", "polkit"])
def test_another_user_is_refused_every_method(cluster, desktop, polkit):
    if polkit:
        desktop.start_polkit()
    job = cluster.running_job()
    for call in calls(cluster):
        assert "Access denied" in desktop.run(*call, user="stranger", check=False).stderr, call
    result = desktop.syield("pause", user="stranger", check=False)
    assert result.returncode == 1 and "owner" in result.stderr
    job.wait_progress()


def test_polkit_can_let_another_user_in(cluster, desktop):
    desktop.start_polkit("""polkit.addRule(function(action, subject) {
        if (action.id == "org.slurmyield.choose" && subject.user == "stranger")
            return polkit.Result.YES;
    });""")
    job = cluster.running_job()
    desktop.syield("pause", user="stranger")
    job.wait_stopped()
    assert desktop.syield("eject", "--yes", user="stranger", check=False).returncode == 1


@pytest.mark.parametrize("cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "signals"])
@pytest.mark.parametrize("user", ["owner", "root"])
def test_a_cluster_job_is_refused_whoever_runs_it(cluster, desktop, user):
    bus = f"DBUS_SYSTEM_BUS_ADDRESS={desktop.env['DBUS_SYSTEM_BUS_ADDRESS']}"
    each = [f"env -i {bus} " + " ".join(word or "''" for word in call) for call in calls(cluster)]
    job = cluster.submit(user=user, script="\n".join(
        [*each, f"{bus} setsid -f syield lend 2>&1 | cat", "exit 0"]))
    job.wait_state("COMPLETED")
    assert job.output().count("Access denied") == len(each)
    assert "A cluster job may not act" in job.output()
    assert desktop.status()["reason"] == "idle"


def test_the_members_of_an_owning_group_may_act(cluster):
    desktop = cluster.desktop()
    desktop.start_agent("[node]\nowners = @stranger")
    desktop.syield("pause", user="stranger")
    wait_for(cluster.drained)
    assert desktop.syield("auto", user="owner", check=False).returncode == 1


def test_the_owner_never_waits_for_the_user_database(cluster):
    """For the agent /etc/group is a pipe, which hangs its readers as a dead LDAP server would."""
    desktop, groups = cluster.desktop(), cluster.folder / "group"
    os.mkfifo(groups)
    desktop.start_display()
    desktop.start_agent("[node]\nowners = owner, @nobody-is-in-it", through=[
        "unshare", "--mount", "sh", "-ec", f'mount --bind {groups} /etc/group; exec "$@"', "-"])
    desktop.start_reporter()
    desktop.syield("auto")
    job = cluster.running_job()
    call = desktop.spawn("stranger", "syield", "pause", user="stranger")
    with desktop.typing():
        job.wait_stopped()
    job.wait_progress()
    desktop.syield("pause")
    job.wait_state("SUSPENDED")
    assert call.running()

    def refused():
        with contextlib.suppress(OSError):
            os.close(os.open(groups, os.O_WRONLY | os.O_NONBLOCK))
        return "Only this machine's owner" in call.log()

    wait_for(refused)


@pytest.mark.parametrize("method, arguments, cause", [
    ("Pause", "x 5", "in the past"),
    ("Lend", "x 9223372036854775807", "more than a year"),
    ("Reserve", "xxbb 0 0 false false", "in the past"),
    ("CancelReservation", "u 7", "no reservation 7"),
    ("Eject", "au 1 99", "Job 99 is not on this machine"),
])
def test_a_bad_call_is_told_its_cause(cluster, method, arguments, cause):
    desktop = cluster.desktop()
    desktop.start_agent()
    assert cause in desktop.run("busctl", "--system", "call", NAME, PATH, NAME, method,
                                *arguments.split(), check=False).stderr


def test_hostile_job_names_stay_text(cluster, desktop):
    names = {"<b>&amp;$(touch pwned)\"%s%n": "<b>&amp;$(touch pwned)\"%s%n",
             "a\x1b[2J\nb\u202e": "a\ufffd[2J\ufffdb\ufffd",
             "bad\udcff\uffff": "bad\ufffd\ufffd",
             "é" * 400: "é" * 127}
    jobs = [cluster.running_job(f"--job-name={name}") for name in names]
    wait_for(lambda: [job["name"] for job in desktop.status()["jobs"]] == list(names.values()))
    desktop.syield("pause")
    wait_for(lambda: cluster.run("squeue", "-ho%T").stdout.split() == ["SUSPENDED"] * len(jobs))
    assert "\x1b" not in desktop.syield("status").stdout + desktop.agent.log()
    json.loads((desktop.state_directory / "journal.json").read_text())
    assert not list(cluster.folder.rglob("pwned"))
