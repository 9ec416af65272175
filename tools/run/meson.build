# The shim is found from the program's own place, so that an installed tree can be moved.
bin_to_lib = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()

cci_run = executable('cci-run', 'main.c', 'report.c', preload_rules_sources,
  include_directories: internal_inc,
  c_args: strict_args + '-DBIN_TO_LIB="@0@"'.format(bin_to_lib),
  install: true,
)
