# test-NAME.c, and what it links.
unit_tests = {
  'calendar': common,
  'settings': common,
  'time-text': common,
}

foreach name, deps : unit_tests
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: [cmocka, deps]),
       protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach
