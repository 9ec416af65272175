cci_info = executable('cci-info',
  files('endpoint_limits.c', 'json.c', 'main.c', 'text.c',
    'system/host.c', 'system/json.c', 'system/offloads.c', 'system/text.c', 'system/warnings.c'),
  # The library exports none of this.
  error_sources, interface_sources, log_sources,
  files('../../lib/sys/cpus.c', '../../lib/sys/identity.c', '../../lib/util/siphash.c'),
  include_directories: internal_inc,
  c_args: strict_args,
  dependencies: [cci_dep, output_dep, threads_dep],
  install: true,
  install_rpath: tool_rpath,
)
