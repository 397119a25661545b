wayland_protocols = dependency('wayland-protocols')
scanner = find_program('wayland-scanner')

# plasma-wayland-protocols has no pkg-config file, but lies beside wayland-protocols.
protocol_dir = wayland_protocols.get_variable(pkgconfig: 'pkgdatadir')
protocols = files(protocol_dir / '../plasma-wayland-protocols/idle.xml')
idle_args = []
# Ubuntu 22.04 has no ext-idle-notify, and no compositor that speaks it.
if wayland_protocols.version().version_compare('>= 1.27')
  protocols += files(protocol_dir / 'staging/ext-idle-notify/ext-idle-notify-v1.xml')
  idle_args += '-DHAVE_EXT_IDLE_NOTIFY'
endif

protocol_sources = []
foreach xml : protocols
  foreach mode, suffix : {'client-header': '.h', 'private-code': '.c'}
    protocol_sources += custom_target(input: xml, output: '@BASENAME@' + suffix,
                                      command: [scanner, mode, '@INPUT@', '@OUTPUT@'])
  endforeach
endforeach

executable('slurm-yield-idle',
  files('desktop.c', 'link.c', 'main.c', 'mutter.c', 'wayland.c', 'x11.c', '../presence/peer.c'),
  protocol_sources,
  c_args: idle_args,
  dependencies: [common, libsystemd, dependency('wayland-client'), dependency('x11'),
                 dependency('xext'), dependency('xres'), dependency('xscrnsaver')],
  install: true)
