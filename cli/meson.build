cli_deps = [slurm_client, command_line]
cli_lib = static_library('cli',
  files(
    'agent.c', 'choice.c', 'config.c', 'doctor/desktop.c', 'doctor/doctor.c', 'doctor/slurm.c',
    'eject.c', 'history.c', 'reserve.c', 'status.c', 'summary.c', 'words.c',
  ),
  dependencies: cli_deps)
cli = declare_dependency(link_with: cli_lib, dependencies: cli_deps)

executable('syield', 'main.c', dependencies: cli, install: true)

install_data('completion/syield.bash', rename: 'syield',
             install_dir: datadir / 'bash-completion' / 'completions')
install_data('completion/_syield', install_dir: datadir / 'zsh' / 'site-functions')
