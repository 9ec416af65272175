# The data, the clock and the output. The programs under bench/ share them, to do the same work.
perf_harness_dep = declare_dependency(
  link_with: static_library('perf_harness',
    'histogram.c', 'meter.c', 'pattern.c', 'protocol.c', 'quantity.c', 'report.c', 'workload.c',
    c_args: strict_args,
    include_directories: public_inc,
  ),
  include_directories: [public_inc, include_directories('.')],
)

# Both ends of the tests.
perf_ends_dep = declare_dependency(
  link_with: static_library('perf_ends',
    'buffers.c', 'flow.c', 'port.c', 'posts.c', 'server.c', 'session.c',
    c_args: strict_args,
    dependencies: [cci_dep, perf_harness_dep, threads_dep],
  ),
  dependencies: [cci_dep, perf_harness_dep, threads_dep],
)

cci_perf = executable('cci-perf', 'main.c', 'options.c',
  c_args: strict_args,
  dependencies: perf_ends_dep,
  install: true,
  install_rpath: tool_rpath,
)
