project('slurm-yield', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)

prefix = get_option('prefix')
bindir = prefix / get_option('bindir')
datadir = prefix / get_option('datadir')
sysconfdir = prefix / get_option('sysconfdir')
pkglibexecdir = prefix / get_option('libexecdir') / meson.project_name()

config = configuration_data()
config.set_quoted('VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('SYSCONFDIR', sysconfdir)
config.set_quoted('LOCALSTATEDIR', prefix / get_option('localstatedir'))
# Relative to the programs' own folder, so that an installed tree can be moved.
config.set_quoted('BIN_TO_DATA', '..' / get_option('datadir'))
config.set_quoted('BIN_TO_LIBEXEC', '..' / get_option('libexecdir') / meson.project_name())
configure_file(output: 'config.h', configuration: config)
top = include_directories('.')

libsystemd = dependency('libsystemd', version: '>= 249')
jansson = dependency('jansson')
inih = dependency('inih')

subdir('common')
subdir('dbus')
subdir('agent')
subdir('cli')
subdir('pool')
subdir('man')
subdir('desktop')
if get_option('desktop')
  subdir('agent/idle')
  subdir('tray')
  subdir('po')
endif
subdir('tests')
