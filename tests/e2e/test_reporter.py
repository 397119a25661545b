"""slurm-yield-idle on X, sway and Mutter."""

import pytest

from cluster import session, wait_for
from cluster.logind import Logind
from cluster.presence import wait_paused, wait_resumed


def lend(desktop):
    desktop.start_agent()
    desktop.start_reporter()
    return desktop.cluster.running_job()


def settle(desktop, job):
    """Leaves the reporter with nothing more to say until there is input."""
    with desktop.typing():
        job.wait_stopped()
    wait_resumed(job)


def test_the_reporter_outlasts_restarts_of_the_agent_and_the_bus(cluster, desktop):
    job = cluster.running_job()
    desktop.agent.restart()
    settle(desktop, job)
    desktop.system_bus.restart()
    wait_for(lambda: desktop.syield("status", check=False).returncode == 0)
    desktop.wait_state("lending")
    job.wait_progress()
    with desktop.typing():
        wait_paused(desktop, job, "input")


def test_the_hand_back_does_not_wait_for_the_bus(cluster, desktop):
    job = cluster.running_job()
    settle(desktop, job)
    desktop.system_bus.hang()
    try:
        desktop.press_key()
        job.wait_stopped()
    finally:
        desktop.system_bus.unhang()
    wait_resumed(job)


def test_a_display_has_one_reporter_which_ends_with_it(cluster, desktop):
    job = cluster.running_job()
    settle(desktop, job)
    assert "already watches" in desktop.run("slurm-yield-idle", user="owner").stderr
    desktop.display.stop()
    assert desktop.reporter.wait() == 0
    lost = desktop.run("slurm-yield-idle", user="owner", check=False)
    assert lost.returncode == 1 and "DISPLAY" in lost.stderr


@pytest.mark.agent("[input]\nidle_after = 4s\nadmit_after = 4s")
def test_a_reporter_that_dies_during_input_leaves_the_full_wait(cluster, desktop):
    job = cluster.running_job()
    with desktop.typing():
        wait_paused(desktop, job, "input")
        job.stays_stopped(2)
        desktop.reporter.kill()
    job.stays_stopped(1.5)
    wait_resumed(job)


def test_typing_on_sway_pauses(cluster):
    desktop = cluster.desktop()
    sway = session.start_sway(desktop)
    job = lend(desktop)
    for _ in range(2):
        wait_resumed(job)
        typist = session.type_on_sway(desktop)
        wait_paused(desktop, job, "input")
        typist.kill()
    assert "already watches" in desktop.run("slurm-yield-idle", user="owner").stderr
    sway.stop()
    assert desktop.reporter.wait() == 0


def test_only_moving_the_mouse_on_gnome_pauses(cluster):
    desktop = cluster.desktop()
    desktop.start_session_bus()
    session.start_mutter(desktop)
    job = lend(desktop)
    for _ in range(2):
        wait_resumed(job)
        mouse = session.move_mouse_on_mutter(desktop)
        wait_paused(desktop, job, "input")
        mouse.kill()


def test_a_call_on_gnome_pauses_until_the_screen_is_locked(cluster):
    desktop = cluster.desktop()
    login = Logind(desktop).log_in("owner", "wayland")
    desktop.start_session_bus()
    session.start_mutter(desktop)
    session.start_gnome_session(desktop)
    job = lend(desktop)
    mouse = session.move_mouse_on_mutter(desktop)
    job.wait_stopped()
    session.hold_screen_on_gnome(desktop)
    mouse.kill()
    wait_paused(desktop, job, "screen")
    job.stays_stopped(3)

    login.lock()
    wait_resumed(job)
    login.unlock()
    job.wait_stopped()


def test_a_film_on_x_pauses_until_it_ends_or_the_screen_is_blanked(cluster, desktop):
    job = cluster.running_job()
    with desktop.typing():
        job.wait_stopped()
        film = session.hold_screen_on_x(desktop)
    wait_paused(desktop, job, "screen")
    job.stays_stopped(3)
    desktop.run("xset", "s", "activate")
    wait_resumed(job)

    desktop.press_key()
    wait_paused(desktop, job, "screen")
    film.kill()
    wait_resumed(job)


def test_a_call_on_xfce_pauses_until_a_screen_saver_starts(cluster):
    desktop = cluster.desktop()
    desktop.start_display()
    desktop.start_session_bus()
    job = lend(desktop)
    session.start_xfce_power_manager(desktop)
    session.hold_screen_on_xfce(desktop)
    wait_paused(desktop, job, "screen")
    job.stays_stopped(3)
    session.start_service(desktop, "org.mate.ScreenSaver", "mate-screensaver")
    desktop.run("mate-screensaver-command", "--activate", user="owner")
    wait_resumed(job)
