slurm_client_lib = static_library('slurm-client',
  files('ledger.c', 'link.c', 'orders.c', 'protocol.c', 'report.c', 'sync.c'),
  dependencies: [common, jansson, libsystemd])
slurm_client = declare_dependency(link_with: slurm_client_lib,
                                  dependencies: [common, jansson, libsystemd])

slurm_prefix = get_option('slurm_prefix')
slurm_libdirs = slurm_prefix == '' ? [] : [slurm_prefix / 'lib', slurm_prefix / 'lib64']
slurm_include = slurm_prefix == '' ? [] : ['-isystem', slurm_prefix / 'include']
libslurm = cc.find_library('slurm', dirs: slurm_libdirs)
cc.has_header('slurm/slurm.h', args: slurm_include, required: true)

slurm_rpath = ':'.join(slurm_libdirs)
slurm_calls_lib = static_library('slurm-calls',
  files(
    'child/booking.c',
    'child/child.c',
    'child/hello.c',
    'child/job.c',
    'child/node.c',
    'child/power.c',
    'child/rank.c',
    'child/survey.c',
    'child/view.c',
  ),
  c_args: slurm_include, dependencies: [common, jansson])
slurm_calls = declare_dependency(link_with: [slurm_calls_lib, slurm_client_lib],
                                 compile_args: slurm_include,
                                 dependencies: [common, jansson, libslurm])

# On a desktop the one program that links libslurm, whose soname changes with each release of Slurm.
executable('slurm-yield-link', 'child/main.c', dependencies: slurm_calls,
  install: true, install_dir: pkglibexecdir, install_rpath: slurm_rpath)
