# The simulator's hosts, with a stream transport over pipes.
stream_dep = declare_dependency(dependencies: sim_hosts_dep,
  include_directories: include_directories('.'),
  link_with: static_library('sim_stream', 'hardware.c', 'medium.c', 'pipe.c', 'raw.c',
    'transport.c', include_directories: sim_inc, c_args: sim_args))

executable('cci-stream-soak', '../sim/soak.c', dependencies: stream_dep)

foreach name, source : {
  'hardware': 'test_hardware.c',
  'identity': 'test_identity.c',
  'posted': '../sim/test_posted.c',
  'seeds': 'test_seeds.c',
  'strangers': 'test_strangers.c',
  'writes': 'test_writes.c',
}
  test('stream-' + name, executable('test-' + name, source,
    '../support/runner.c', include_directories: support_inc,
    dependencies: [stream_dep, check_dep]), timeout: 300, priority: priority_long)
endforeach

if has_openssl
  # Its transport comes before the archive, so the linker takes it in place of the plain one.
  stream_keyed_dep = declare_dependency(sources: files('transport.c'),
    compile_args: '-DPIPE_TAKES_KEY=true', dependencies: [stream_dep, sim_keys_dep])
  # As verbs with clear_verbs: the handshake, and then the stream as it is.
  stream_unsealed_dep = declare_dependency(dependencies: [stream_dep, sim_keys_dep])
  executable('cci-stream-soak-keyed', '../sim/soak.c', dependencies: stream_keyed_dep)
  executable('cci-stream-soak-unsealed', '../sim/soak.c', dependencies: stream_unsealed_dep)

  foreach name, parts : {
    'keyed-pipes': [['test_keyed_pipes.c', '../sim/flow.c'], stream_keyed_dep],
    'keyed-seeds': ['../sim/test_keyed_seeds.c', stream_keyed_dep],
    'unsealed-seeds': ['../sim/test_keyed_seeds.c', stream_unsealed_dep],
  }
    test('stream-' + name, executable('test-' + name, parts[0], '../support/runner.c',
      include_directories: support_inc, dependencies: [parts[1], check_dep]), timeout: 300)
  endforeach
endif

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
