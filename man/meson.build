scdoc = find_program('scdoc')

# NAME.SECTION, and its source.
manuals = {
  'syield.1': files('syield.1.scd'),
  'syield-pool.8': files('syield-pool.8.scd'),
  'slurm-yield-agent.8': files('slurm-yield-agent.8.scd'),
  'slurm-yield-wake.8': files('slurm-yield-wake.8.scd'),
  'slurm-yield-agent.conf.5': custom_target(
    input: ['from-markdown.py', '../docs/settings.md'], output: 'slurm-yield-agent.conf.5.scd',
    command: [find_program('python3'), '@INPUT@', 'slurm-yield-agent.conf(5)',
              'when a desktop is lent to Slurm', '*syield*(1), *slurm-yield-agent*(8)'],
    capture: true),
}
if get_option('desktop')
  manuals += {'slurm-yield-idle.1': files('slurm-yield-idle.1.scd')}
  manuals += {'slurm-yield-tray.1': files('slurm-yield-tray.1.scd')}
endif

foreach name, source : manuals
  custom_target(input: source, output: name, command: scdoc, feed: true, capture: true,
                install: true, install_dir: get_option('mandir') / 'man' + name.split('.')[-1])
endforeach
