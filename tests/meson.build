cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
endif
subdir('fuzz')
if get_option('desktop')
  subdir('bench')
endif
