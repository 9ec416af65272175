# The sanitizers see the same code in the other suites, and nothing here is theirs to find.
if not is_plain_build
  subdir_done()
endif

replay = executable('replay',
  'datagram_carrier.c', 'datagrams.c', 'frames.c', 'handshakes.c', 'main.c', 'old_peer.c',
  'pipe_carrier.c', 'recording.c', 'records.c', 'version_1.c',
  has_openssl ? ['keyed.c', 'session.c'] : [],
  c_args: ['-DRECORDINGS="@0@"'.format(meson.current_source_dir() / 'v2'),
    '-DHAS_OPENSSL=@0@'.format(has_openssl.to_int())],
  dependencies: [support_dep, openssl_dep],
)
test('wire-replay', replay, depends: plugin_targets, suite: 'wire', timeout: 300)

subdir('dissector')
