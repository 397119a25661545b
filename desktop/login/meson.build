# What a desktop login needs: autostart and launcher entries, icons and AppStream data.
i18n = import('i18n')
po_dir = meson.project_source_root() / 'po'

# With no OnlyShowIn, every desktop that follows the autostart specification starts them.
foreach name, folder : {
  'org.slurmyield.Tray': datadir / 'applications',
  'slurm-yield-idle': sysconfdir / 'xdg/autostart',
  'slurm-yield-tray': sysconfdir / 'xdg/autostart',
}
  entry = configure_file(input: name + '.desktop.in', output: '@PLAINNAME@',
                         configuration: {'bindir': bindir})
  i18n.merge_file(input: entry, output: name + '.desktop', type: 'desktop', po_dir: po_dir,
                  install: true, install_dir: folder)
endforeach

i18n.merge_file(input: 'org.slurmyield.Tray.metainfo.xml.in', output: '@BASENAME@', po_dir: po_dir,
                install: true, install_dir: datadir / 'metainfo')

install_subdir('icons', install_dir: datadir / 'icons/hicolor', strip_directory: true)
