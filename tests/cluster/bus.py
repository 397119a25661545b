"""The configuration of a private system bus."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

STOCK = Path("/usr/share/dbus-1")
AGENT = "org.slurmyield.Agent1"


def write_system_config(folder: Path, prefix: Path) -> Path:
    """The distribution's default-deny rules and our installed policy. Nothing is activated."""
    policies = folder / "system.d"
    policies.mkdir()
    for policy in [*STOCK.glob("system.d/org.freedesktop.*.conf"),
                   *prefix.glob("share/dbus-1/system.d/*.conf")]:
        shutil.copy(policy, policies)

    config = ElementTree.Element("busconfig")
    config.extend([element for element in ElementTree.parse(STOCK / "system.conf").getroot()
                   if element.tag in ("type", "auth", "policy")])
    ElementTree.SubElement(config, "listen").text = f"unix:path={folder}/system_bus"
    ElementTree.SubElement(config, "includedir").text = str(policies)
    if os.geteuid() != 0:
        # In the demo its user stands in for root.
        own = ElementTree.SubElement(config, "policy", user=str(os.geteuid()))
        ElementTree.SubElement(own, "allow", own=AGENT)
    ElementTree.ElementTree(config).write(folder / "system.conf")
    return folder / "system.conf"
