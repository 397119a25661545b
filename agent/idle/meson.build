executable('slurm-yield-idle',
  files('link.c', 'main.c', 'x11.c', '../presence/peer.c'),
  dependencies: [common, libsystemd, dependency('x11'), dependency('xext'),
                 dependency('xscrnsaver')],
  install: true)
