subdir('presence')
subdir('share')

agent_deps = [slurm_client, store]
agent_lib = static_library('agent',
  files(
    'agent.c',
    'bus/gate.c',
    'bus/methods.c',
    'bus/properties.c',
    'bus/server.c',
    'bus/throttle.c',
    'guest/guest.c',
    'history/history.c',
    'history/week.c',
    'jobs/freezer-cgroup.c',
    'jobs/freezer-signals.c',
    'jobs/process.c',
    'jobs/step.c',
    'jobs/steps.c',
    'machine.c',
    'resident.c',
    'service.c',
    'slurm/head.c',
    'slurm/liaison.c',
    'state/config.c',
    'state/journal.c',
    'state/owners.c',
  ),
  presence_sources, share_sources, dependencies: agent_deps)
agent = declare_dependency(link_with: agent_lib, dependencies: agent_deps)

executable('slurm-yield-agent', 'main.c', dependencies: agent, install: true)
