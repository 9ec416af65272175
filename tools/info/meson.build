cci_info = executable('cci-info',
  files('endpoint_limits.c', 'json.c', 'main.c', 'text.c', 'utf8.c'),
  c_args: strict_args,
  dependencies: cci_dep,
  install: true,
)
