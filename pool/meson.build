pool_deps = [slurm_calls, slurm_client, command_line, store]
pool_lib = static_library('pool',
  files(
    'conf.c',
    'desktops/section.c',
    'group/section.c',
    'hostlist.c',
    'route/ranks.c',
    'route/section.c',
    'service.c',
    'site/check.c',
    'site/cluster.c',
    'site/files.c',
    'site/filter.c',
    'site/generate.c',
    'site/wanted.c',
    'values.c',
  ),
  dependencies: pool_deps)
pool = declare_dependency(link_with: pool_lib, dependencies: pool_deps)

executable('syield-pool', 'main.c', dependencies: pool, install: true, install_rpath: slurm_rpath)
install_data('route/filter.lua', install_dir: datadir / meson.project_name())
