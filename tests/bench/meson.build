executable('bench-spin', 'spin.c', dependencies: cc.find_library('dl'), build_by_default: false)
executable('bench-floor', 'floor.c', dependencies: [dependency('x11'), dependency('xext')],
           build_by_default: false)
executable('bench-week', 'week/generate.c', 'week/main.c', 'week/policies.c',
           dependencies: [common, cc.find_library('m')], build_by_default: false)
executable('bench-crowd', 'crowd.c', dependencies: [slurm_calls, slurm_client],
           build_by_default: false, build_rpath: slurm_rpath)
executable('bench-margin', 'margin/main.c', 'margin/replay.c', dependencies: pool,
           build_rpath: slurm_rpath, build_by_default: false)
