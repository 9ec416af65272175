# The simulator's hosts, with a stream transport over pipes.
stream_dep = declare_dependency(dependencies: sim_hosts_dep,
  include_directories: include_directories('.'),
  link_with: static_library('sim_stream', 'hardware.c', 'medium.c', 'pipe.c', 'raw.c',
    'transport.c', include_directories: sim_inc, c_args: sim_args))

executable('cci-stream-soak', '../sim/soak.c', dependencies: stream_dep)

foreach name, source : {
  'hardware': 'test_hardware.c',
  'posted': '../sim/test_posted.c',
  'seeds': 'test_seeds.c',
  'strangers': 'test_strangers.c',
  'writes': 'test_writes.c',
}
  test('stream-' + name, executable('test-' + name, source,
    '../support/runner.c', include_directories: support_inc,
    dependencies: [stream_dep, check_dep]), timeout: 300, priority: priority_long)
endforeach

if get_option('b_sanitize') != 'none'
  subdir_done()
endif

mutants = []
foreach bug, source : {
  'read-passes-hardware': 'lib/proto/transfer.c',
  'unfenced-hardware': 'lib/proto/transfer.c',
  'forgotten-recall': 'lib/core/outbox.c',
  'repeated-request': 'lib/core/stream/greeting.c',
  'unreported-resume': 'lib/core/stream/carrier.c',
}
  planted = custom_target(input: meson.project_source_root() / source, output: bug + '.c',
    command: [plant, bug, '@INPUT@', '@OUTPUT@'])
  mutants += executable(bug, '../sim/soak.c', planted, dependencies: stream_dep)
endforeach
test('stream-mutants', test_mutants, args: mutants, timeout: 300)
