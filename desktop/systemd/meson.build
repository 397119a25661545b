# From 254 on, OnFailure= otherwise fires at every crash. The last time, the one that counts, could
# then be merged with the one before.
restart_mode = libsystemd.version().version_compare('>= 254') ? 'RestartMode=direct' : ''

foreach unit : ['slurm-yield-agent.service', 'slurm-yield-release.service']
  configure_file(input: unit + '.in', output: unit,
                 configuration: {'bindir': bindir, 'restart_mode': restart_mode},
                 install_dir: prefix / 'lib/systemd/system')
endforeach
