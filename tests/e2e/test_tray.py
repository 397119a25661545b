"""The tray in a real panel, with a real notification service and a screen reader's view."""

import datetime
import json
import re
import shlex
import time

import pytest

from cluster import stays, wait_for
from cluster.bus import AGENT
from cluster.seat import Seat, write_history

# So that a job stops for what was clicked, and not for the pointer that clicked it.
IGNORE_INPUT = pytest.mark.agent("[input]\naction = lend")
HOSTILE = "<b>a_b</b> &amp; %s%n $(id)"
USING = "The cluster is using this computer"
STOPPED = "The cluster has stopped using this computer"
# The owner lives where it is about noon, so that no test runs into midnight.
HOURS_EAST = 12 - time.gmtime().tm_hour
ZONE = datetime.timezone(datetime.timedelta(hours=HOURS_EAST))
HOME_FILES = {
    "slurm-yield/tray.conf": "[tray]\nversion=1\nwelcomed=1\n",
    "xfce4/xfconf/xfce-perchannel-xml/xfce4-notifyd.xml":
        '<channel name="xfce4-notifyd" version="1.0">'
        '<property name="expire-timeout" type="int" value="600"/></channel>',
}


@pytest.fixture
def seat(desktop):
    """A login that was welcomed before, and whose notifications wait for a slow test."""
    desktop.env.update(G_DEBUG="fatal-criticals", TZ=f"NOON{-HOURS_EAST}")
    for name, text in HOME_FILES.items():
        desktop.run("sh", "-c", 'mkdir -p "${0%/*}" && cat >"$0"',
                    desktop.home(desktop.owner) / ".config" / name, input=text, user=desktop.owner)
    return Seat(desktop)


@pytest.fixture
def panel(desktop, seat):
    """That login with a panel, notifications and the tray."""
    desktop.start_notifyd()
    desktop.start_panel()
    desktop.start_tray()
    wait_for(seat.icons)
    return seat


def assert_paused(cluster, job):
    job.wait_stopped()
    job.wait_state("SUSPENDED")
    assert cluster.drained()


def assert_running(cluster, job):
    job.wait_state("RUNNING")
    job.wait_progress()
    wait_for(lambda: not cluster.drained())


def agent_property(desktop, name):
    return json.loads(desktop.run("busctl", "--json=short", "get-property", AGENT,
                                  "/org/slurmyield/Agent1", AGENT, name).stdout)["data"]


def choice_end(desktop):
    return agent_property(desktop, "Choice")[2]


def all_names(widget):
    """Also of what is scrolled out of view."""
    for child in widget.children():
        yield child.name
        yield from all_names(child)


def focus_window(desktop):
    desktop.run("xdotool", "search", "--sync", "--onlyvisible", "--name", "Cluster Lending",
                "windowfocus", "--sync")


def owner_settings(desktop):
    return {key: value for key, value, origin, _ in agent_property(desktop, "Settings")
            if origin == "owner"}


@IGNORE_INPUT
def test_the_menu_keeps_the_computer_and_gives_it_back(cluster, desktop, panel):
    assert panel.icon() == "lending"
    job = cluster.running_job("--job-name=fold")
    wait_for(lambda: panel.labels()[:2] == ["1 job running while the computer is idle",
                                            "fold (submitter, running)"])
    assert panel.icon() == "running"

    before = time.time()
    panel.click("Keep it for me", "For an hour")
    assert_paused(cluster, job)
    assert int(before) <= choice_end(desktop) - 3600 <= time.time()
    panel.wait_headline(r"Yours until 1\d:\d\d")
    assert panel.icon() == "paused"
    assert not any(item.ticked for item in panel.menu())

    panel.click("More", "Let jobs finish")
    job.wait_state("RUNNING")
    job.wait_progress()
    assert cluster.drained()
    assert panel.icon() == "draining"

    panel.click("Automatic")
    assert_running(cluster, job)
    assert [item.label for item in panel.menu() if item.ticked] == ["Automatic"]
    job.finish()


def test_typing_is_told_of_and_lend_now_overrides_it(cluster, desktop, panel):
    job = cluster.running_job()
    panel.notification(USING)
    desktop.syield("set", "input.idle_after", "1h")
    with desktop.typing():
        assert_paused(cluster, job)
        panel.wait_headline("1 job paused while you work")
        panel.notification(STOPPED)
        assert panel.notifications() == [[STOPPED, "1 job paused while you work"]]

    panel.click("Lend now")
    with desktop.typing():
        assert_running(cluster, job)


@IGNORE_INPUT
def test_moving_jobs_says_what_is_lost_and_asks_first(cluster, desktop, panel):
    job = cluster.running_job()
    stuck = cluster.running_job("--no-requeue", "--job-name=stuck")
    desktop.syield("pause")
    wait_for(lambda: "stuck (submitter, paused)" in panel.labels())

    panel.click("More", "Move jobs elsewhere…")
    title, text = panel.question().names("label")
    assert title == "Move 1 job elsewhere?"
    assert re.match(r"It starts again from the beginning, and loses up to \d+ s of work", text)
    assert "1 job cannot start again" in text
    panel.question().find("Cancel").press()
    stays(lambda: job.fields()["Restarts"] == "0", 1)

    panel.click("More", "Move jobs elsewhere…")
    panel.question().find("Move").press()
    assert "“stuck”" in panel.notification("Not every job could be moved").names("label")[1]
    job.wait_state("PENDING")
    assert job.fields()["Restarts"] == "1"
    assert_paused(cluster, stuck)


@IGNORE_INPUT
def test_notification_buttons_pause_and_extend(cluster, desktop, panel):
    job = cluster.running_job()
    panel.press(USING, "Keep it for an hour")
    assert_paused(cluster, job)

    desktop.syield("pause", "--for", "30s")
    end = choice_end(desktop)
    panel.press("Your choice ends soon", "One more hour")
    wait_for(lambda: choice_end(desktop) == end + 3600)
    job.stays_stopped()
    assert job.state() == "SUSPENDED"


def test_the_owner_is_told_when_a_timed_choice_ends(cluster, desktop, panel):
    job = cluster.running_job()
    with desktop.typing():
        job.wait_stopped()
        desktop.syield("pause", "--for", "3s")
        told = panel.notification("Back to automatic")
        assert told.names("label")[1] == "1 job paused while you work"
        assert_paused(cluster, job)


def test_a_login_hears_once_what_ran_in_the_night(desktop, seat):
    now = int(time.time())
    desktop.agent.stop()
    write_history(desktop, [(now - 30000, now - 20000, "bob"), (now - 20000, now - 15000, ""),
                            (now - 15000, now - 7800, "ann")])
    desktop.agent.start()
    desktop.start_notifyd()
    desktop.start_tray()
    assert seat.notification("While you were away").names("label")[1] == \
        "This computer worked for 2 h on jobs from ann"
    seat.press("While you were away", "Show history")
    seat.window().find("19.1 core-hours went to bob, ann")

    desktop.tray.restart()
    seat.screen.program("slurm-yield-tray")
    stays(lambda: not seat.notifications(), 1)


def test_an_array_of_short_jobs_is_one_notification(cluster, desktop, panel):
    monitor = desktop.spawn("monitor", "dbus-monitor", "--session", "member=Notify",
                            user=desktop.owner)
    wait_for(lambda: "NameLost" in monitor.log())
    cluster.submit("--array=1-12", script="sleep 1")
    panel.notification(USING)
    wait_for(lambda: not cluster.run("squeue", "--noheader").stdout)
    assert monitor.log().count(USING) == 1


@IGNORE_INPUT
def test_a_hostile_job_name_stays_text(cluster, desktop, panel):
    cluster.running_job(f"--job-name={HOSTILE}")
    line = f"{HOSTILE} (submitter, running)"
    assert panel.notification(USING).names("label")[1].splitlines()[1] == line
    wait_for(lambda: line in panel.labels())

    cluster.running_job("--job-name=a\nLend now\x1b[2J\udcff" + "x" * 200)
    cleaned = "a\ufffdLend now\ufffd[2J\ufffd"
    wait_for(lambda: panel.labels()[2] == cleaned.ljust(31, "x") + "… (submitter, running)")
    panel.click("Open window")
    panel.window().find(HOSTILE, "table cell")
    panel.window().find(cleaned + "x" * 200, "table cell")


@IGNORE_INPUT
def test_the_icon_waits_for_a_late_panel_and_returns_to_a_restarted_one(cluster, desktop, seat):
    job = cluster.running_job()
    # GTK's XEmbed icon, which stands in while there is no panel, trips a harmless check of its own.
    desktop.start_tray(env={"G_DEBUG": ""})
    seat.screen.program("slurm-yield-tray")
    desktop.start_panel()
    seat.click("Keep it for me", "Until I say")
    assert_paused(cluster, job)

    desktop.panel.stop()
    wait_for(lambda: not seat.icons())
    desktop.panel.start()
    seat.wait_headline("Yours until you say otherwise")
    seat.click("Automatic")
    assert_running(cluster, job)
    assert not desktop.run("xdotool", "search", "--onlyvisible", "--class", "slurm-yield-tray",
                           check=False).stdout, "a second icon is embedded in the panel"


def test_trouble_is_shown_and_passes(cluster, desktop, panel):
    job = cluster.running_job()
    desktop.agent.stop()
    panel.wait_headline("The lending service is not running")
    assert panel.icon() == "trouble"
    assert [item.label for item in panel.menu()[1:] if item.enabled] == ["More", "Open window"]
    panel.notification("Trouble with lending this computer")

    desktop.agent.start()
    wait_for(lambda: panel.icon() == "running")
    wait_for(lambda: all("Trouble" not in texts[0] for texts in panel.notifications()))

    cluster.slurmctld.stop()
    desktop.syield("pause")
    job.wait_stopped()
    wait_for(lambda: panel.labels()[1] == "The cluster cannot be reached", timeout=60)
    assert panel.icon() == "trouble"
    cluster.slurmctld.start()
    wait_for(lambda: panel.icon() == "paused")


def test_someone_else_is_refused_unless_polkit_lets_them(cluster, desktop, panel):
    desktop.configure("[node]\nowners = stranger\n[input]\naction = lend")
    desktop.agent.restart()
    job = cluster.running_job()
    monitor = desktop.spawn("monitor", "busctl", "monitor", AGENT)
    wait_for(lambda: "Monitoring" in monitor.log())
    panel.click("Keep it for me", "Until I say")
    panel.notification("Only the owner of this computer may do that")
    job.wait_progress()
    flags = wait_for(lambda: re.search(r"Flags=(\d+).*\n.*Member=Pause", monitor.log()))
    assert int(flags[1]) & 4, "the call does not allow polkit to ask for a password"

    desktop.start_polkit("polkit.addRule(function () { return polkit.Result.YES; });")
    panel.click("Keep it for me", "Until I say")
    assert_paused(cluster, job)


@IGNORE_INPUT
def test_with_no_tray_the_launcher_gives_the_same_powers(cluster, desktop, seat):
    entry = (cluster.prefix / "share/applications/org.slurmyield.Tray.desktop").read_text()
    launch = shlex.split(re.search("^Exec=(.*)", entry, re.M)[1])
    desktop.start_notifyd()
    desktop.start_tray()
    program = seat.screen.program("slurm-yield-tray")
    assert "Already running" in desktop.run("slurm-yield-tray", user=desktop.owner).stderr
    assert not program.look(None, "frame")

    job = cluster.running_job("--job-name=fold", "--cpus-per-task=2", "--mem=512", "--time=600")
    seat.notification(USING)
    desktop.run(*launch, user=desktop.owner)
    window = seat.window()
    window.find("fold")
    assert re.fullmatch(r"fold\|submitter\|running\|2\|512\.0\sMiB\|–\|\d+ s\|(9 h 59 min|10 h)",
                        "|".join(window.names("table cell")))
    assert len(seat.screen.programs("slurm-yield-tray")) == 1

    window.find("Keep it for me", "button").press()
    program.find("For the rest of the day", "menu item").press()
    assert_paused(cluster, job)
    window.find("Yours until midnight")
    window.find("Automatic", "button").press()
    assert_running(cluster, job)


@IGNORE_INPUT
def test_a_selected_job_is_moved_alone(cluster, desktop, seat):
    moved, left = cluster.running_job("--job-name=moved"), cluster.running_job("--job-name=left")
    desktop.syield("drain")
    desktop.start_tray("--window")
    seat.click_at(*seat.window().find("moved").centre())
    seat.window().find("Move selected jobs elsewhere…").press()
    seat.question().find("Move").press()
    moved.wait_state("PENDING")
    wait_for(lambda: not seat.window().look("moved"))
    left.finish()
    assert left.fields()["Restarts"] == "0"


@IGNORE_INPUT
def test_the_welcome_leads_to_the_week_grid(cluster, desktop, seat):
    (desktop.home(desktop.owner) / ".config/slurm-yield/tray.conf").unlink()
    job = cluster.running_job()
    desktop.start_notifyd()
    desktop.start_tray()
    seat.press("This computer helps the cluster", "Set work hours")
    window = seat.window()

    first, last = window.find("Monday 00:00–01:00"), window.find("Sunday 23:00–24:00")
    desktop.run("xdotool", "mousemove", *first.centre(), "mousedown", 1,
                "mousemove", *last.centre(), "mouseup", 1)
    assert_paused(cluster, job)
    window.find("1 job paused during your work hours")

    window.find("Reset “The same, to the minute”").press()
    assert_running(cluster, job)
    wait_for(lambda: not first.has("checked"))

    desktop.syield("set", "hours.work", "Mon 0:30-2")
    wait_for(lambda: first.has("indeterminate"))
    window.find("Monday 02:00–03:00").press()
    wait_for(lambda: owner_settings(desktop) == {"hours.work": "Mon 00:30-03:00"})

    desktop.notifyd.restart()
    desktop.tray.restart()
    seat.screen.program("slurm-yield-tray")
    stays(lambda: all("helps" not in texts[0] for texts in seat.notifications()), 1)


def test_a_tab_typed_ahead_does_not_land_on_reset(desktop, seat):
    """On a busy machine keys queue up, and come before a new button has been given its place."""
    desktop.start_tray("--window")
    window = seat.window("Work hours")
    first = window.find("Monday 00:00–01:00")
    focus_window(desktop)
    assert first.call("Component.GrabFocus")
    wait_for(lambda: first.has("focused"))

    desktop.tray.hang()
    desktop.syield("set", "hours.work", "Tue 1-3")
    desktop.run("xdotool", "key", "--delay", 0, *["Right", "Left"] * 100, "Tab")
    desktop.tray.unhang()
    wait_for(lambda: window.find("The same, to the minute", "text").has("focused"))
    reset = window.find("Reset “The same, to the minute”")
    desktop.run("xdotool", "key", "Tab")
    wait_for(lambda: reset.has("focused"))


def test_the_window_works_from_the_keyboard(desktop, seat):
    desktop.start_tray("--window")
    window = seat.window("Work hours")
    first = window.find("Monday 00:00–01:00")
    focus_window(desktop)
    assert window.find(None, "page tab list").call("Component.GrabFocus")
    desktop.run("xdotool", "key", "Tab")
    wait_for(lambda: first.has("focused"))
    desktop.run("xdotool", "key", "Down", "Right", "space")
    wait_for(lambda: owner_settings(desktop) == {"hours.work": "Tue 01:00-02:00"})
    desktop.run("xdotool", "key", "Tab")
    wait_for(lambda: window.find("The same, to the minute", "text").has("focused"))

    for page in "Jobs", "Work hours", "Reservations", "Settings", "History":
        seat.window(page)
        for role in "button", "text", "check box", "combo box", "chart":
            assert all(window.names(role)), f"a {role} on the page {page} has no name"
    assert not {key for key, *_ in agent_property(desktop, "Settings")} & set(all_names(window))
    desktop.run("xdotool", "key", "Escape")
    wait_for(lambda: not window.has("showing"))
    assert desktop.tray.running()


@IGNORE_INPUT
def test_reservations_are_made_and_cancelled_in_the_window(cluster, desktop, panel):
    job = cluster.running_job()
    panel.click("More", "Reserve…")
    window = panel.window()
    window.find("Reserve", "button").press()
    assert_paused(cluster, job)
    panel.wait_headline("Reserved for you until .*")
    assert panel.icon() == "reserved"
    window.find("Cancel", "button").press()
    assert_running(cluster, job)

    start = datetime.datetime.now(ZONE).replace(hour=17, minute=45, second=0, microsecond=0)
    window.find("From: hour").enter(str(start.hour))
    window.find("From: minute").enter(str(start.minute))
    window.find("Reserve", "button").press()
    day = start.date()
    wait_for(lambda: f"StartTime={day}T17:45:00 EndTime={day}T19:45:00"
             in desktop.run("scontrol", "show", "reservations").stdout)
    window.find(f"{start:%a %-d %b}, 17:45 until 19:45")
    job.wait_progress()

    window.find("From: date").press()
    wait_for(lambda: window.find(None, "calendar").call("Component.GrabFocus"))
    desktop.run("xdotool", "key", "ctrl+Right", "Escape")
    next_month = f"{day.replace(day=28) + datetime.timedelta(days=4):%b}"
    wait_for(lambda: window.find("Until: date").get("Description").endswith(next_month))
    window.find("Until: hour").enter("9")
    window.find("The end must come after the start")
    assert not window.find("Reserve", "button").has("sensitive")


@IGNORE_INPUT
def test_settings_show_who_set_them_and_take_effect(cluster, desktop, seat):
    job = cluster.running_job()
    desktop.start_tray("--window")
    window = seat.window("Settings")
    action = window.find("When I use the keyboard or mouse", "combo box")
    assert action.get("Description") == "Set by the administrator"

    busy = window.find("Busy means processor use above", "text")
    busy.enter("lots")
    window.find("That did not work")
    assert busy.text == "lots"
    busy.enter("50 %")
    wait_for(lambda: busy.text == "50%")
    assert not window.look("That did not work")

    action.select("Move jobs elsewhere")
    seat.question().find("Cancel").press()
    action.select("Pause jobs")
    wait_for(lambda: owner_settings(desktop) == {"input.action": "pause", "load.above": "50%"})
    assert action.get("Description") == ""
    with desktop.typing():
        assert_paused(cluster, job)
        window.find("Reset “When I use the keyboard or mouse”").press()
        assert_running(cluster, job)
    assert job.fields()["Restarts"] == "0"

    window = seat.window("History")
    wait_for(lambda: any(re.fullmatch(r"0\.0 core-hours went to submitter", text)
                         for text in window.names("label")))
    assert re.search(r": \d+ (s|min)", window.find(None, "chart").get("Description"))


@IGNORE_INPUT
def test_notifications_can_be_turned_off_for_good(cluster, desktop, panel):
    panel.click("More", "Settings…")
    panel.window().find("Show notifications", "toggle button").press()
    wait_for(lambda: not panel.window().find("Also when the cluster starts or stops",
                                             "toggle button").has("sensitive"))
    panel.click("More", "Quit (lending goes on)")
    assert desktop.tray.wait() == 0
    wait_for(lambda: not panel.icons())

    desktop.tray.start()
    panel.wait_headline("Open to the cluster .*")
    cluster.running_job("--job-name=fold")
    wait_for(lambda: "fold (submitter, running)" in panel.labels())
    stays(lambda: not panel.notifications(), 1)


def test_a_hung_notification_service_does_not_stall_the_menu(cluster, desktop, panel):
    desktop.notifyd.hang()
    cluster.running_job("--job-name=fold")
    wait_for(lambda: "fold (submitter, running)" in panel.labels())
    desktop.syield("pause")
    wait_for(lambda: panel.icon() == "paused", timeout=20)  # the bus gives up a call after 25 s
    desktop.notifyd.unhang()
    panel.notification(STOPPED)
    assert len(panel.notifications()) == 1


@IGNORE_INPUT
def test_in_german(cluster, desktop, seat):
    locales = cluster.folder / "locales"
    locales.mkdir()
    cluster.run("localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8")
    desktop.start_notifyd()
    desktop.start_panel()
    desktop.start_tray(env={"LANG": "de_DE.UTF-8", "LOCPATH": str(locales)})
    seat.wait_headline("Frei für den Cluster im Leerlauf")
    job = cluster.running_job()
    seat.notification("Der Cluster nutzt diesen Rechner")
    seat.wait_headline("1 Job läuft im Leerlauf")
    cluster.running_job()
    seat.wait_headline("2 Jobs laufen im Leerlauf")

    seat.click("Für mich behalten", "Bis auf Weiteres")
    assert_paused(cluster, job)
    today = datetime.datetime.now(ZONE).date()
    tuesday = today + datetime.timedelta(days=8 - today.weekday())
    desktop.syield("pause", "--until", f"{tuesday}T15:00")
    seat.wait_headline(rf"Gehört Ihnen bis Di, {tuesday.day}\. \w+, 15:00")
    seat.click("Fenster öffnen")
    seat.window("Arbeitszeiten").find("Montag 00:00–01:00")
