# fuzz-NAME.c, and what else it compiles. seeds/NAME.txt has one first input a line.
fuzzers = {
  'file': [],
  'history': files('../../agent/history/week.c'),
  'moment': [],
  'record': files('../../common/slurm/orders.c', '../../common/slurm/report.c'),
  'value': [],
}

# Other builds only compile them, for the warnings and the linter.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
foreach name, sources : fuzzers
  build_target('fuzz-' + name, 'fuzz-' + name + '.c', sources, dependencies: [common, jansson],
               target_type: fuzzing ? 'executable' : 'static_library',
               build_by_default: cmocka.found(),
               link_args: fuzzing ? '-fsanitize=fuzzer' : [])
endforeach
