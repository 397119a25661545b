gio = dependency('gio-unix-2.0', version: '>= 2.68')

agent_proxy = import('gnome').gdbus_codegen('agent-proxy',
  sources: meson.project_source_root() / 'dbus/org.slurmyield.Agent1.xml',
  namespace: 'Yield', autocleanup: 'all',
  annotations: [['org.slurmyield.Agent1', 'org.gtk.GDBus.C.Name', 'Agent']],
  extra_args: ['--glib-min-required', '2.64'])

# What needs no display, so that unit tests can link it.
tray_model_lib = static_library('tray-model',
  files('model/command.c', 'model/prefs.c', 'model/status.c', 'model/usage.c', 'model/words.c',
        'notify/notices.c'),
  dependencies: [common, gio])
tray_model = declare_dependency(link_with: tray_model_lib, dependencies: [common, gio])

executable('slurm-yield-tray',
  agent_proxy,
  files('commands.c', 'icon.c', 'main.c', 'menu.c', 'tray.c',
        'notify/announcer.c', 'notify/notifier.c',
        'window/confirm.c', 'window/history.c', 'window/hours.c', 'window/jobs.c',
        'window/parts.c', 'window/picker.c', 'window/reservations.c', 'window/setting-row.c',
        'window/settings.c', 'window/window.c'),
  dependencies: [tray_model, dependency('gtk+-3.0'), dependency('ayatana-appindicator3-0.1'),
                 cc.find_library('m')],
  install: true)
