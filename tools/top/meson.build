cci_top = executable('cci-top',
  files('ask.c', 'find.c', 'json.c', 'live.c', 'main.c', 'snapshot.c', 'table.c', 'terminal.c'),
  files('../../lib/sys/address.c', '../../lib/sys/clock.c'),
  include_directories: internal_inc,
  c_args: strict_args,
  dependencies: output_dep,
  install: true,
)
