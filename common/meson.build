subdir('policy')
subdir('settings')
subdir('time')

common_lib = static_library('common',
  files('explain.c', 'log.c', 'util.c'), policy_sources, settings_sources, time_sources,
  include_directories: top, dependencies: inih)
common = declare_dependency(link_with: common_lib, include_directories: top, dependencies: inih)

store_deps = [common, jansson, libsystemd, dependency('threads')]
store = declare_dependency(link_with: static_library('store', 'store.c', dependencies: store_deps),
                           dependencies: store_deps)

subdir('command')
subdir('slurm')
