plugin_inc = include_directories('.')
plugin_options = {
  'name_prefix': '',
  'include_directories': [internal_inc, plugin_inc],
  'c_args': strict_args + whole_program_args,
  'link_args': whole_program_args + bind_now_args,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': get_option('libdir') / 'cci',
}

# The protocol does no I/O, so the simulator links it with a network of its own.
sock_protocol_sources = files(
  'sock/backlog.c',
  'sock/batch.c',
  'sock/bounces.c',
  'sock/congestion.c',
  'sock/cookies.c',
  'sock/flights.c',
  'sock/handshake.c',
  'sock/input.c',
  'sock/mtu.c',
  'sock/output.c',
  'sock/packet.c',
  'sock/peer.c',
  'sock/plugin.c',
  'sock/receiver.c',
  'sock/records.c',
  'sock/secure.c',
  'sock/sender.c',
  'sock/share.c',
  'sock/wire.c',
)
sock_io_sources = files(
  'sock/udp/groups.c',
  'sock/udp/open.c',
  'sock/udp/receive.c',
  'sock/udp/send.c',
)

plugin_targets = [
  shared_module('cci_ctp_sock', sock_protocol_sources, sock_io_sources, util_sources,
    kwargs: plugin_options),
  shared_module('cci_progress', 'progress/porthole.c', 'progress/progress.c',
    dependencies: [ev_dep, threads_dep], kwargs: plugin_options),
]
subdir('sm')
plugin_targets += shared_module('cci_ctp_sm', sm_sources, kwargs: plugin_options)
subdir('tcp')
plugin_targets += shared_module('cci_ctp_tcp', tcp_sources, kwargs: plugin_options)
subdir('verbs')
if has_verbs
  # rdma-core keeps devices open for good, so each unloading would leak their descriptors.
  plugin_targets += shared_module('cci_ctp_verbs', verbs_sources, util_sources,
    dependencies: [verbs_deps, threads_dep],
    kwargs: plugin_options + {'link_args': plugin_options['link_args'] + ['-Wl,-z,nodelete']})
endif

openssl_dep = dependency('openssl', version: '>=3.0', required: get_option('openssl'))
has_openssl = openssl_dep.found()
crypto_sources = files('crypto/handshake.c', 'crypto/key_file.c', 'crypto/key_reader.c',
  'crypto/keyring.c', 'crypto/sealing.c')
if has_openssl
  # OpenSSL leaves state in the threads that have used it, and a key reader may outlive its endpoint.
  plugin_targets += shared_module('cci_crypto', crypto_sources, dependencies: [openssl_dep, threads_dep],
    kwargs: plugin_options + {'link_args': plugin_options['link_args'] + ['-Wl,-z,nodelete']})
endif
