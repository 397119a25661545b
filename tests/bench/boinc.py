"""Debian's BOINC client, offline, with one task that never ends."""

import os
import shutil
from pathlib import Path

from cluster import Daemon, Desktop

from .probe import Task

URL = "http://127.0.0.1/lab/"
PROJECT = "projects/127.0.0.1_lab"
PLATFORM = f"{os.uname().machine}-pc-linux-gnu"


def program(name: str) -> Path:
    return Path(os.environ["SLURM_YIELD_BOINC"], "bin", name)


def element(tag: str, *children: str, **values: object) -> str:
    """One tag a line, as BOINC's parsers need."""
    lines = [f"<{key}>{value}</{key}>" for key, value in values.items()]
    return "\n".join([f"<{tag}>", *lines, *children, f"</{tag}>", ""])


def files(command_line: str, busy_percent: int = 0) -> dict[str, str]:
    return {
        "account_127.0.0.1_lab.xml": element("account", master_url=URL, authenticator="none"),
        "cc_config.xml": element("cc_config", element(
            "options", skip_cpu_benchmarks=1, dont_contact_ref_site=1, no_info_fetch=1, no_gpus=1)),
        "global_prefs_override.xml": element(
            "global_preferences", run_if_user_active=0, idle_time_to_run=0.03,
            leave_apps_in_memory=1, suspend_cpu_usage=busy_percent, disk_min_free_gb=0),
        f"{PROJECT}/app_info.xml": element(
            "app_info",
            element("app", name="spin"),
            element("file_info", "<executable/>", name="spin"),
            element("app_version", element("file_ref", "<main_program/>", file_name="spin"),
                    app_name="spin", version_num=1, platform=PLATFORM)),
        "client_state.xml": element(
            "client_state",
            element("project", master_url=URL, project_name="lab"),
            element("workunit", name="unit", app_name="spin", version_num=1,
                    rsc_fpops_est=1e15, rsc_fpops_bound=1e20, rsc_memory_bound=1e8,
                    rsc_disk_bound=1e8, command_line=command_line),
            element("result", name="result", wu_name="unit", version_num=1, state=2,
                    platform=PLATFORM, report_deadline=4e9),
            "<user_run_request>2</user_run_request>",
            "<user_network_request>3</user_network_request>"),
    }


def start(desktop: Desktop, spin: Path, task: Task, busy_percent: int = 0,
          managed: bool = False) -> Daemon:
    """It yields to other programs that use `busy_percent` of the CPU; 0 is never."""
    folder = desktop.folder / "boinc"
    (folder / PROJECT).mkdir(parents=True)
    shutil.copy(spin, folder / PROJECT / "spin")
    for name, text in files(f"{task.file} --boinc", busy_percent).items():
        (folder / name).write_text(text)
    # BOINC watches every display that has a name in that folder.
    only_display = ('mount -t tmpfs tmpfs /tmp/.X11-unix; touch "/tmp/.X11-unix/X${DISPLAY#:}";'
                    'exec "$@"')
    return desktop.spawn("boinc", "unshare", "--mount", "sh", "-ec", only_display, "sh",
                         program("boinc"), "--dir", folder, "--allow_multiple_clients",
                         *([] if managed else ["--no_gui_rpc"]))
