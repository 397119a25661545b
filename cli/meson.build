cli_sources = files(
  'agent.c', 'choice.c', 'config.c', 'eject.c', 'history.c', 'main.c', 'options.c', 'output.c',
  'reserve.c', 'status.c', 'summary.c', 'words.c',
)

syield = executable('syield', cli_sources,
  dependencies: [common, libsystemd, jansson, dependency('smartcols')], install: true)

install_data('completion/syield.bash', rename: 'syield',
             install_dir: datadir / 'bash-completion' / 'completions')
install_data('completion/_syield', install_dir: datadir / 'zsh' / 'site-functions')
