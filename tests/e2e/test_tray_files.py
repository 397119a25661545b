"""The installed entries, icons and AppStream data, and the translations."""

import configparser
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

SOURCE = Path(__file__).parents[2]
TEMPLATE = SOURCE / "po/slurm-yield.pot"
LANGUAGES = ["de", "es"]


@pytest.fixture
def prefix():
    return Path(os.environ["SLURM_YIELD_PREFIX"])


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize("file", ["etc/xdg/autostart/slurm-yield-idle.desktop",
                                  "etc/xdg/autostart/slurm-yield-tray.desktop",
                                  "share/applications/org.slurmyield.Tray.desktop"])
def test_an_entry_is_valid_and_starts_its_program_on_every_desktop(prefix, file):
    assert run("desktop-file-validate", prefix / file) == ""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(prefix / file, encoding="utf-8")
    entry = parser["Desktop Entry"]
    assert not {"onlyshowin", "notshowin", "hidden"} & set(entry)
    assert all(f"name[{language}]" in entry for language in LANGUAGES)
    assert (prefix / f"share/icons/hicolor/scalable/apps/{entry['icon']}.svg").is_file()
    program = shlex.split(entry["exec"])[0]
    assert Path(program).name in run(program, "--version")


def test_the_appstream_data_is_valid(prefix):
    file = prefix / "share/metainfo/org.slurmyield.Tray.metainfo.xml"
    run("appstreamcli", "validate", "--no-net", file)
    assert (prefix / "share/applications" / ElementTree.parse(file).findtext("launchable")).exists()


def test_each_icon_in_use_is_installed_in_two_forms_with_a_shape_of_its_own(prefix):
    code = "".join(file.read_text() for file in SOURCE.glob("tray/**/*.c"))
    names = set(re.findall(r'"(slurm-yield-[a-z]+)"', code))
    folder = prefix / "share/icons/hicolor/scalable/status"
    assert len(names) == 7
    assert {file.stem for file in folder.iterdir()} == names | {f"{n}-symbolic" for n in names}
    shapes = {tuple(path.get("d") for path in ElementTree.parse(file).getroot())
              for file in folder.glob("*-symbolic.svg")}
    assert len(shapes) == len(names)


def test_the_template_holds_every_text_of_the_sources(tmp_path):
    files = [*SOURCE.glob("tray/**/*.c"), *SOURCE.glob("desktop/login/*.in")]
    run("xgettext", "--from-code=UTF-8", "-k_", "-kN_", "-kC_:1c,2", "-o", tmp_path / "now.pot",
        *files)
    for pair in (TEMPLATE, tmp_path / "now.pot"), (tmp_path / "now.pot", TEMPLATE):
        run("msgcmp", "--use-untranslated", *pair)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_is_complete_and_installed(prefix, language):
    file = SOURCE / f"po/{language}.po"
    run("msgcmp", file, TEMPLATE)
    run("msgfmt", "--check", "-o", os.devnull, file)
    assert "Machine-made" in file.read_text(encoding="utf-8")
    assert (prefix / f"share/locale/{language}/LC_MESSAGES/slurm-yield.mo").is_file()


@pytest.mark.parametrize("arguments, status, message", [
    (["--windw"], 2, "--windw"), (["pause"], 2, "No arguments"),
    ([], 1, "Cannot open the display")])
def test_a_wrong_start_is_explained(prefix, arguments, status, message):
    result = subprocess.run([prefix / "bin/slurm-yield-tray", *arguments], capture_output=True,
                            text=True, env={"NO_AT_BRIDGE": "1"})
    assert result.returncode == status
    assert message in result.stderr
