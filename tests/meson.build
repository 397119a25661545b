cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
endif
subdir('fuzz')
if get_option('desktop')
  subdir('bench')
endif

# The tests compile this themselves; it is here for the linters.
mpi = dependency('mpich', required: get_option('tests'), include_type: 'system')
if mpi.found()
  executable('mpi-ring', 'e2e/mpi-ring.c', dependencies: mpi, build_by_default: false)
endif
