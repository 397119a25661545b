foreach unit : ['slurm-yield-agent.service', 'slurm-yield-release.service']
  configure_file(input: unit + '.in', output: unit, configuration: {'bindir': bindir},
                 install_dir: prefix / 'lib/systemd/system')
endforeach
