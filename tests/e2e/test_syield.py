"""syield's commands, judged by what they print and by what becomes of the jobs."""

import datetime
import json
import re
import time
import zoneinfo

from cluster import stays, wait_for
from cluster.terminal import on_terminal

ESCAPE = "\x1b"


def test_wrong_usage_is_named_and_exits_with_2(cluster):
    for arguments, message in {
        "puase": "did you mean pause?",
        "pause --untill 5pm": "did you mean --until?",
        "pause 2h": "give --for SPAN or --until TIME",
        "pause --for": "--for needs a value",
        "pause --for 10": "lacks a unit",
        "pause --for 0s": "no time at all",
        "pause --for 1h --for 2h": "given twice",
        "pause --for 1h --until 5pm": "not both",
        "pause --until 2001-01-01": "in the past",
        "lend --eject": "lend takes no --eject",
        "reserve": "needs --for or --until",
        "reserve --from 2090-01-02 --until 2090-01-01": "not after the start",
        "reserve --cancel 0": "not a reservation's number",
        "reserve --cancel --for 1h": "takes no --for",
        "eject 12x": "not a job's number",
        "set input.action": "set needs KEY VALUE",
        "history --last week": "not a span",
    }.items():
        result = cluster.run("syield", *arguments.split(), check=False)
        assert (result.returncode, result.stdout) == (2, ""), arguments
        assert message in result.stderr, arguments


def test_without_the_agent_each_command_says_so(cluster):
    desktop = cluster.desktop()
    for arguments in "status --json", "pause", "reserve --for 1h", "eject -y", "config", "history":
        result = desktop.syield(*arguments.split(), check=False)
        assert (result.returncode, result.stdout) == (1, ""), arguments
        assert "the agent is not running" in result.stderr, arguments


def test_help_manual_and_completion_know_the_same_commands_and_options(cluster):
    share = cluster.prefix / "share"
    manual = (share / "man/man1/syield.1").read_text().replace("\\-", "-")
    zsh = (share / "zsh/site-functions/_syield").read_text()
    cluster.run("zsh", "-n", share / "zsh/site-functions/_syield")
    commands = re.findall(r"^  (\w+)  +[A-Z]", cluster.run("syield", "--help").stdout, re.M)
    assert len(commands) == 13
    assert set(commands) <= complete(cluster, "syield", "")
    for command in commands:
        usage, examples = cluster.run("syield", command, "--help").stdout.split("Examples:")
        options = set(re.findall(r"--\w+", usage))
        assert f"syield {command}" in examples
        assert complete(cluster, "syield", command, "--") == options
        for word in command, *options:
            assert f"\\fB{word}\\fR" in manual and word in zsh, word


def complete(place, *words):
    """What bash offers for the last word."""
    script = getattr(place, "cluster", place).prefix / "share/bash-completion/completions/syield"
    return set(place.run(
        "bash", "-c", 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
        '_syield syield "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"', script, *words,
    ).stdout.split())


def test_choices_reach_the_job_and_say_what_holds(cluster, desktop):
    job = cluster.running_job()
    before = time.time()
    assert desktop.syield("pause", "--for", "1", "hour").stdout.startswith("Paused until ")
    job.wait_stopped()
    status = desktop.status()
    assert (status["node"], status["state"], status["reason"]) == ("desk1", "paused", "choice")
    assert before + 3600 <= status["until"] <= time.time() + 3601

    assert 'until "syield auto"' in desktop.syield("drain").stdout
    job.wait_progress()
    wait_for(cluster.drained)
    assert desktop.status()["until"] is None

    refused = desktop.syield("pause", user="stranger", check=False)
    assert refused.returncode == 1 and "owner" in refused.stderr
    assert desktop.syield("status", user="stranger").stdout.startswith("Letting jobs finish")

    assert desktop.syield("share").stdout.startswith("Sharing")
    assert desktop.syield("lend").stdout.startswith("Lending")
    desktop.syield("auto")
    assert desktop.status()["choice"]["name"] == "auto"
    wait_for(lambda: not cluster.drained())
    job.finish()


def test_polkit_may_ask_for_a_password_on_the_terminal(cluster):
    desktop = cluster.desktop()
    desktop.start_polkit("polkit.addRule(function() { return polkit.Result.AUTH_SELF; });")
    desktop.start_agent()
    prompt = "Authenticating as"
    shown = on_terminal(desktop, "syield", "pause", user="stranger", until=prompt)
    assert prompt in shown and "org.slurmyield.choose" in shown
    assert desktop.syield("pause", user="stranger", check=False).returncode == 1
    assert desktop.status()["choice"]["name"] == "auto"


def test_status_shows_a_hostile_name_as_text_and_fits_the_terminal(cluster, desktop):
    name = f"{ESCAPE}[2J\n%s$(id)\udcff größe 日本語 " + "x" * 150
    job = cluster.running_job("--job-name", name, "--time=90", "--cpus-per-task=2")
    shown, = wait_for(lambda: [job for job in desktop.status()["jobs"] if job["user"]])
    assert (shown["id"], shown["user"], shown["state"]) == (job.id, "submitter", "running")
    assert (shown["cores"], shown["time_limit"]) == (2, 5400)

    piped = desktop.syield("status", env={"LANG": "C"}).stdout
    assert ESCAPE not in piped and "%s$(id)\ufffd größe 日本語 " + "x" * 150 in piped
    coloured = on_terminal(desktop, "syield", "status")
    assert f"{ESCAPE}[32mLending" in coloured and f"{ESCAPE}[2J" not in coloured
    plain = on_terminal(desktop, "syield", "status", env={"NO_COLOR": "1"})
    assert ESCAPE not in plain and "submitter" in plain and "%s$(id)" in plain
    assert max(map(len, plain.splitlines())) <= 80
    assert complete(desktop, "syield", "eject", "") == {"--yes", str(job.id)}


def test_reservations_are_made_in_local_time_listed_and_cancelled(cluster, desktop):
    zone = {"TZ": "Asia/Kathmandu"}
    day = datetime.date.today() + datetime.timedelta(days=3)

    def at(hour):
        return datetime.datetime.combine(day, datetime.time(hour),
                                         zoneinfo.ZoneInfo(zone["TZ"])).timestamp()

    def listed():
        return json.loads(desktop.syield("reserve", "--list", "--json").stdout)

    desktop.syield("reserve", "--from", day, "9am", "--until", "17:00", "--eject", env=zone)
    made = desktop.syield("reserve", "--from", f"{day}T20:00", "--for", "1h", "--mine", env=zone)
    assert "Slurm shows your name" in made.stdout
    first, second = listed()
    assert first == {"id": first["id"], "from": at(9), "until": at(17), "eject": True,
                     "mine": False}
    assert (second["from"], second["until"], second["mine"]) == (at(20), at(21), True)
    assert re.search(r"09:00 .*17:00 +ejected", desktop.syield("status", env=zone).stdout)

    desktop.syield("reserve", "--cancel", first["id"])
    assert listed() == [second]
    assert desktop.syield("reserve", "--cancel", first["id"], check=False).returncode == 1

    job = cluster.running_job()
    desktop.syield("reserve", "--for", "1h")
    job.wait_stopped()
    desktop.syield("reserve", "--cancel")
    assert listed() == []
    job.wait_progress()


def test_eject_says_what_it_loses_and_asks_first(cluster, desktop):
    job, fixed = cluster.running_job("--job-name=fold"), cluster.running_job("--no-requeue")
    wait_for(lambda: sum(bool(job["user"]) for job in desktop.status()["jobs"]) == 2)

    for answer in "", "n\n", "yesterday\n":
        asked = desktop.syield("eject", input=answer, check=False)
        assert asked.returncode == 1 and "nothing was ejected" in asked.stderr
    assert "fold" in asked.stdout and re.search(r"loses up to \w+ of work", asked.stdout)
    assert f"Job {fixed.id} cannot be requeued" in asked.stdout
    assert "not on this machine" in desktop.syield("eject", 999, job.id, "-y", check=False).stderr
    stays(lambda: job.fields()["Restarts"] == "0", 0.5)

    assert "Sending 1 job back" in on_terminal(desktop, "syield", "eject", str(job.id), typed="y\n")
    wait_for(lambda: job.fields()["Restarts"] == "1")
    kept = desktop.syield("eject", fixed.id, "--yes", check=False)
    assert kept.returncode == 1 and "cannot be requeued" in kept.stderr


def test_history_tells_who_ran_and_what_kept_the_machine_and_outlasts_a_restart(cluster, desktop):
    def history():
        return json.loads(desktop.syield("history", "--json").stdout)

    job = cluster.running_job("--cpus-per-task=2")
    wait_for(lambda: history()["core_seconds"] >= 4)
    program = desktop.folder / "firefox"
    program.symlink_to("/usr/bin/sleep")
    desktop.spawn("firefox", program, "infinity", user="owner")
    desktop.syield("set", "programs.names", "firefox")
    job.wait_stopped()
    wait_for(lambda: any(cause["detail"] == "firefox" for cause in history()["kept_by"]))
    before = history()
    assert (before["spans"][-1]["state"], before["spans"][-1]["detail"]) == ("paused", "firefox")
    assert [use["user"] for use in before["users"]] == ["submitter"]
    assert before["core_seconds"] <= 2 * (before["lent_seconds"] + 1)

    desktop.agent.restart()
    assert history()["core_seconds"] >= before["core_seconds"]
    text = desktop.syield("history").stdout
    assert re.search(r"Kept from lending by .*firefox \d", text)
    assert re.search(r"lending +idle +submitter", text)
    assert desktop.syield("history", user="stranger", check=False).returncode == 1
