cli_sources = files(
  'agent.c', 'choice.c', 'config.c', 'eject.c', 'history.c', 'main.c', 'options.c', 'output.c',
  'reserve.c', 'status.c', 'summary.c', 'words.c',
)

syield = executable('syield', cli_sources,
  dependencies: [common, libsystemd, jansson, dependency('smartcols')], install: true)
