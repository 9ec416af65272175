is_plain_build = get_option('b_sanitize') == 'none'

subdir('posted')

conformance = executable('conformance',
  'arguments.c', 'buffers.c', 'closing.c', 'completion.c', 'connecting.c', 'conversations.c',
  'crowds.c', 'endings.c',
  'datagrams.c', 'devices.c', 'endpoints.c', 'extensions.c', 'failure.c', 'fixtures.c', 'init.c',
  'interruptions.c', 'main.c', 'messages.c', 'options.c', 'os_handle.c', 'process.c',
  'rma.c', 'rma_handles.c', 'sandbox.c', 'stats.c', 'threads.c', 'traits.c',
  posted_sources,
  include_directories: internal_inc,
  c_args: '-DIS_PLAIN_BUILD=@0@'.format(is_plain_build.to_int()),
  dependencies: [support_dep, dl_dep],
)

only_sizes = {'CK_INCLUDE_TAGS': 'sizes'}
tcp_smallest = '\n'.join(['send_segment_size = 64', 'receive_segment_size = 64', 'max_iov = 2',
  'zero_copy_threshold = 1', 'poll_batch = 1', 'bufsize = 16 KiB', 'mtu = 1280'])
tcp_largest = '\n'.join(['send_segment_size = 16 MiB', 'receive_segment_size = 16 MiB',
  'max_iov = 1024', 'zero_copy_threshold = 1 GiB', 'poll_batch = 1024'])
# One line a run. A device is a transport, and perhaps an address and a line of its config section.
conformance_runs = {
  'sock-ipv4': {'device': ['sock', '127.0.0.1']},
  'sm': {'device': ['sm']},
  'tcp-ipv4': {'device': ['tcp', '127.0.0.1']},
}
# The sanitizers see the code of these in the runs above, the simulators and the other suites.
if is_plain_build
  conformance_runs += {
    'sm': {'device': ['sm'], 'env': {'HUGE_MESSAGE': '1'}},
    'auto': {'device': ['auto', '127.0.0.1']},
    'sm-two-copies': {'device': ['sm', 'one_copy = no'], 'env': only_sizes},
    'sock-ipv6': {'device': ['sock', '::1']},
    'sock-mtu-576': {'device': ['sock', '127.0.0.1', 'mtu = 576'], 'env': only_sizes},
    'sock-mtu-1500': {'device': ['sock', '::1', 'mtu = 1500'], 'env': only_sizes},
    'tcp-largest': {'device': ['tcp', '127.0.0.1', tcp_largest], 'env': only_sizes},
    'tcp-smallest': {'device': ['tcp', '::1', tcp_smallest], 'env': only_sizes},
    'tiny': {'device': ['tiny', '127.0.0.1'], 'env': {'CCI_PLUGIN_PATH': example_plugin_dir}},
  }
endif
if is_plain_build and has_openssl
  conformance_runs += {
    'sock-keyed': {'device': ['sock', '127.0.0.1'], 'env': {'KEYED': '1'}},
    'tcp-keyed': {'device': ['tcp', '127.0.0.1'], 'env': {'KEYED': '1'}},
    'auto-keyed': {'device': ['auto', '127.0.0.1'], 'env': {'KEYED': '1', 'CK_INCLUDE_TAGS': 'sizes'}},
  }
endif

# These topics move much data on one thread, which takes ThreadSanitizer long and shows it little.
usual_env = under_tsan ? {'CK_EXCLUDE_TAGS': 'sizes bulk'} : {}

foreach name, run : conformance_runs
  test('conformance-' + name, conformance,
    args: run['device'],
    env: run.get('env', usual_env),
    depends: [plugin_targets, example_plugin],
    suite: 'conformance',
    timeout: 300,
    priority: run.get('env', {}) == only_sizes ? priority_long : priority_longest,
  )
endforeach
