cci_run = executable('cci-run', 'main.c', 'report.c', preload_rules_sources,
  include_directories: internal_inc,
  c_args: strict_args + '-DBIN_TO_LIB="@0@"'.format(bin_to_lib),
  install: true,
)
