pool_deps = [slurm_calls, slurm_client, command_line, store]
pool_lib = static_library('pool',
  files(
    'commands/job.c',
    'commands/order.c',
    'commands/selection.c',
    'commands/status.c',
    'conf.c',
    'desk.c',
    'desktops/duty.c',
    'desktops/errands.c',
    'desktops/section.c',
    'desktops/standin.c',
    'group/section.c',
    'hostlist.c',
    'margin/duty.c',
    'margin/forecast.c',
    'margin/overview.c',
    'margin/plan.c',
    'margin/section.c',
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

configure_file(input: 'slurm-yield-pool.service.in', output: '@BASENAME@',
               configuration: {'bindir': bindir, 'slurm_user': get_option('slurm_user')},
               install_dir: prefix / 'lib/systemd/system')
install_data('completion/syield-pool.bash', rename: 'syield-pool',
             install_dir: datadir / 'bash-completion' / 'completions')
install_data('completion/_syield-pool', install_dir: datadir / 'zsh' / 'site-functions')
executable('slurm-yield-wake', 'margin/wake.c', dependencies: pool, install: true,
           install_rpath: slurm_rpath)
install_data('route/filter.lua', install_dir: datadir / meson.project_name())
