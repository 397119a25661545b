share_sources = files(
  'cpu.c',
  'members.c',
  'memory.c',
  'overrides.c',
  'pageout.c',
  'pressure.c',
  'rounds.c',
  'rules.c',
  'share.c',
  'unit.c',
)
