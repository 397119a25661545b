"""The settings of a running agent: the file, the owner's layer and work hours."""

import datetime
import json
import re
import signal
from pathlib import Path

from cluster import wait_for


def config(desktop):
    return json.loads(desktop.syield("config", "--json").stdout)


def setting(desktop, key):
    found = config(desktop)[key]
    return found["value"], found["origin"]


def test_the_reference_gives_every_key_and_default(cluster):
    desktop = cluster.desktop()
    desktop.config_file.write_text("")
    desktop.start_agent()
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    rows = re.findall(r"^\| `(\w+\.\w+)` \| (?:empty|`(.*?)`) \|", page, re.M)
    assert dict(rows) == {key: found["value"] for key, found in config(desktop).items()}


def test_work_hours_pause_a_job_but_not_on_a_holiday(cluster):
    # A zone in which it is now between 12:00 and 13:00, whenever the test runs.
    now = datetime.datetime.now(datetime.timezone.utc)
    today = now.date()
    desktop = cluster.desktop()
    desktop.start_agent(env={"TZ": f"LOC{now.hour - 12:+d}"})
    desktop.wait_state("lending")
    job = cluster.running_job()

    changed = desktop.syield("set", "hours.work", today.strftime("%A"), "9am-5:30pm")
    assert f"hours.work = {today:%a} 09:00-17:30" in changed.stdout
    job.wait_stopped()
    job.wait_state("SUSPENDED")
    wait_for(cluster.drained)
    status = desktop.status()
    end = now.replace(minute=30, second=0, microsecond=0) + datetime.timedelta(hours=5)
    assert (status["reason"], status["until"]) == ("hours", end.timestamp())

    desktop.syield("set", "hours.holidays", today)
    job.wait_progress()
    job.finish()


def test_a_bad_file_leaves_the_last_good_settings(cluster, desktop):
    job = cluster.running_job()
    desktop.configure("[hours]\nwork = daily")
    desktop.agent.signal(signal.SIGHUP)
    job.wait_stopped()

    desktop.config_file.write_text("[hours]\nwork = none\n[input]\nidle_aftr = 1s\n")
    fault = f'{desktop.config_file}:4: unknown setting "input.idle_aftr"; did you mean'
    checked = desktop.run_agent("--check-config", check=False)
    assert checked.returncode == 1 and fault in checked.stderr
    desktop.agent.signal(signal.SIGHUP)
    wait_for(lambda: fault in desktop.syield("status").stdout)
    assert fault in desktop.syield("doctor", check=False).stdout
    assert setting(desktop, "hours.work") == ("Mon-Sun 00:00-24:00", "file")
    job.stays_stopped()

    desktop.configure()
    desktop.agent.signal(signal.SIGHUP)
    job.wait_progress()
    assert desktop.status()["problems"] == []


def test_the_owners_layer_wins_and_outlasts_a_crash(cluster, desktop):
    job = cluster.running_job()
    desktop.syield("set", "Input.Idle-After", "90 seconds")
    desktop.syield("set", "hours.work", "daily")
    for key, value, message in [("input.action", "puase", "did you mean pause?"),
                                ("hours.wrok", "daily", "did you mean hours.work?"),
                                ("hours.work", "9-5", "am and pm"),
                                ("programs.names", "caf\udce9", "UTF-8"),
                                ("node.owners", "stranger", "only in this machine's agent.conf")]:
        refused = desktop.syield("set", key, value, check=False)
        assert refused.returncode == 1 and message in refused.stderr
    assert desktop.syield("unset", "hours.work", user="stranger", check=False).returncode == 1

    desktop.agent.kill()
    desktop.agent.start()
    assert setting(desktop, "input.idle_after") == ("1min30s", "owner")
    assert re.search(r"hours.work +owner +Mon-Sun 00:00-24:00", desktop.syield("config").stdout)
    job.wait_state("SUSPENDED")

    assert desktop.syield("unset", "input.idle_after").stdout == "input.idle_after = 2s  (file)\n"
    desktop.syield("unset", "hours.work")
    job.wait_progress()


def test_the_owners_layer_keeps_what_this_version_cannot_use(cluster):
    desktop = cluster.desktop()
    stored = desktop.state_directory / "settings.json"
    foreign = {"future.key": "7", "input.action": "hibernate", "node.owners": "stranger"}
    stored.write_text(json.dumps({"format": 1, "settings": {**foreign, "hours.fit": "yes"}}))
    desktop.start_agent()
    assert setting(desktop, "hours.fit") == ("yes", "owner")
    assert setting(desktop, "input.action") == ("pause", "default")
    assert setting(desktop, "node.owners") == ("owner", "file")

    desktop.syield("unset", "hours.fit")
    desktop.syield("set", "load.above", "2")
    assert json.loads(stored.read_text())["settings"] == {**foreign, "load.above": "2 cores"}
