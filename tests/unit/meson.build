# test-NAME.c, and what it links.
unit_tests = {
  'calendar': common,
  'history': [agent, cli],
  'decide': common,
  'decide-year': common,
  'plan': common,
  'record': pool,
  'margin': [pool, declare_dependency(sources: files('../bench/margin/replay.c'))],
  'settings': common,
  'share': agent,
  'time-text': common,
  'util': common,
}
if get_option('desktop')
  unit_tests += {'tray': tray_model}
endif

foreach name, deps : unit_tests
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: [cmocka, deps]),
       protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach
