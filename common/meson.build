subdir('policy')
subdir('settings')
subdir('time')

common_lib = static_library('common',
  files('explain.c', 'log.c', 'util.c'), policy_sources, settings_sources, time_sources,
  include_directories: top, dependencies: inih)
common = declare_dependency(link_with: common_lib, include_directories: top, dependencies: inih)

store_deps = [common, jansson, libsystemd, dependency('threads')]
store_lib = static_library('store', 'store.c', 'worker.c', dependencies: store_deps)
store = declare_dependency(link_with: store_lib, dependencies: store_deps)

subdir('command')
subdir('slurm')
