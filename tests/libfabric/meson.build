libfabric_api = executable('libfabric-api',
  'api/addresses.c', 'api/atomics.c', 'api/completions.c', 'api/connections.c', 'api/contexts.c',
  'api/counters.c', 'api/discovery.c', 'api/endings.c', 'api/failures.c', 'api/fixture.c', 'api/flags.c',
  'api/main.c', 'api/matching.c', 'api/messages.c', 'api/mistakes.c', 'api/multi_receive.c',
  'api/names.c', 'api/pairs.c', 'api/refusals.c', 'api/regions.c', 'api/rma.c', 'api/threads.c',
  'api/transfers.c', 'api/waiting.c',
  'api/identity.c', '../conformance/posted/impostor.c',
  c_args: '-DHAS_OPENSSL=@0@'.format(has_openssl.to_int()),
  include_directories: internal_inc,
  dependencies: [support_dep, libfabric_dep],
)

libfabric_api_runs = {
  'auto': {'args': ['cci', 'auto'], 'env': under_tsan ? {'CK_RUN_CASE': 'threads'} : {}},
}
if get_option('b_sanitize') == 'none'
  libfabric_api_runs += {
    'sock': {'args': ['cci', 'sock'], 'env': {'CK_INCLUDE_TAGS': 'data'}},
    # Its threads otherwise spin for 10 ms after every operation.
    'sockets': {'args': ['sockets'], 'env': {'FI_SOCKETS_PE_WAITTIME': '0'}},
  }
endif

foreach name, run : libfabric_api_runs
  test('libfabric-api-' + name, libfabric_api,
    args: run['args'],
    env: run['env'] + {'FI_PROVIDER_PATH': libfabric_provider_dir},
    depends: [plugin_targets, libfabric_provider],
    suite: 'libfabric',
    timeout: 300,
  )
endforeach
