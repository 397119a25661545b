pool_deps = [slurm_calls, slurm_client, command_line, store]
pool_lib = static_library('pool',
  files(
    'conf.c',
    'desktops/section.c',
    'hostlist.c',
    'service.c',
  ),
  dependencies: pool_deps)
pool = declare_dependency(link_with: pool_lib, dependencies: pool_deps)

executable('syield-pool', 'main.c', dependencies: pool, install: true, install_rpath: slurm_rpath)
