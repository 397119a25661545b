install_data('org.slurmyield.Agent1.xml', install_dir: datadir / 'dbus-1/interfaces')
install_data('org.slurmyield.Agent1.conf', install_dir: datadir / 'dbus-1/system.d')
install_data('org.slurmyield.policy', install_dir: datadir / 'polkit-1/actions')
