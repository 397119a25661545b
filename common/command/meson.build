command_deps = [common, jansson, dependency('smartcols')]
command_lib = static_library('command', files('dispatch.c', 'options.c', 'output.c'),
                             dependencies: command_deps)
command_line = declare_dependency(link_with: command_lib, dependencies: command_deps)
