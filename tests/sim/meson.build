sim_inc = [internal_inc, plugin_inc, include_directories('.')]
sim_link_args = []
foreach name : ['eventfd', 'eventfd_write', 'ppoll']
  sim_link_args += '-Wl,--wrap=' + name
endforeach
# Fortified builds call ppoll by another name.
sim_args = ['-U_FORTIFY_SOURCE']
# Every block of a pool is then an allocation that is counted, and that can fail.
sim_args += '-DPOOL_HUGE_BYTES=0'
# Not --wrap, which would count Check's allocations too.
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'free']
  sim_args += '-D@0@=sim_@0@'.format(name)
endforeach

# The real library on simulated hosts, which needs a medium.
sim_library = static_library('sim', engine_sources, address_sources, util_sources,
  'content.c', 'host.c', 'ledger.c', 'memory.c', 'plain.c', 'program.c', 'scenario.c', 'world.c',
  'posted/access.c', 'posted/book.c', 'posted/completion.c', 'posted/events.c',
  'posted/matching.c', 'posted/player.c', 'posted/plan.c',
  include_directories: sim_inc, c_args: sim_args)
sim_hosts_dep = declare_dependency(link_with: sim_library, include_directories: sim_inc,
  compile_args: sim_args, link_args: sim_link_args, dependencies: threads_dep)

# With sock and a network of datagrams.
sim_dep = declare_dependency(dependencies: sim_hosts_dep,
  link_with: static_library('sim_sock', sock_protocol_sources,
    'flow.c', 'flow_stage.c', 'lanes.c', 'medium.c', 'network.c', 'socket.c', 'trace.c',
    include_directories: sim_inc, c_args: sim_args))

executable('cci-soak', 'soak.c', dependencies: sim_dep)
crowd = executable('cci-crowd', 'crowd.c', dependencies: sim_dep)

sim_test_deps = [sim_dep, check_dep, declare_dependency(sources: '../support/runner.c',
  include_directories: support_inc)]
foreach name : ['addresses', 'aftermath']
  test('sim-' + name, executable('test-' + name, 'test_@0@.c'.format(name), 'trio.c',
    dependencies: sim_test_deps), timeout: 300)
endforeach
foreach name : ['seeds', 'bounces', 'paths', 'posted', 'postponed', 'requests', 'sharing', 'strangers']
  test('sim-' + name, executable('test-' + name, 'test_@0@.c'.format(name),
    dependencies: sim_test_deps), timeout: 300, priority: priority_long)
endforeach
test('sim-crowd', crowd, args: '1000', timeout: 120)

if has_openssl
  # Gives every host the same key.
  sim_keys_dep = declare_dependency(dependencies: openssl_dep,
    link_whole: static_library('sim_keys', 'keys.c', crypto_sources, dependencies: openssl_dep,
      include_directories: sim_inc, c_args: sim_args + '-Dstrdup=sim_strdup'))
  executable('cci-soak-keyed', 'soak.c', dependencies: [sim_dep, sim_keys_dep])
  foreach name : ['keyed_paths', 'keyed_seeds']
    test('sim-' + name.replace('_', '-'), executable('test-' + name.replace('_', '-'),
      'test_@0@.c'.format(name), dependencies: [sim_test_deps, sim_keys_dep]), timeout: 300)
  endforeach
  test('sim-keyed-requests', executable('test-keyed-requests', 'test_requests.c',
    dependencies: [sim_test_deps, sim_keys_dep]), timeout: 300)
endif

# The planted bugs test the simulator's own checks, which a sanitizer does not change.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

# The planted copy comes before the archive, so the linker takes it in place of the original.
plant = find_program('plant.py')
mutants = []
foreach bug, source : {
  'dropped-resend': 'plugins/sock/sender.c',
  'missed-duplicate': 'plugins/sock/input.c',
  'reusable-ticket': 'lib/util/tickets.c',
  'unchecked-checksum': 'plugins/sock/wire.c',
  'early-success': 'lib/core/operation.c',
  'write-passes-read': 'lib/proto/transfer.c',
  'posted-newer-receive': 'lib/proto/posted/receive.c',
  'posted-early-flush': 'lib/proto/posted/flush.c',
}
  planted = custom_target(input: meson.project_source_root() / source, output: bug + '.c',
    command: [plant, bug, '@INPUT@', '@OUTPUT@'])
  mutants += executable(bug, 'soak.c', planted, dependencies: sim_dep)
endforeach
test_mutants = executable('test-mutants', 'test_mutants.c', dependencies: support_dep)
test('sim-mutants', test_mutants, args: mutants, timeout: 300)
