test('unit',
  executable('unit',
    'congestion.c', 'cookies.c', 'crc32c.c', 'lock.c', 'main.c', 'mtu.c', 'pool.c', 'ranges.c',
    'receiver.c', 'siphash.c', 'stash.c', 'table.c', 'tickets.c', 'timers.c', 'wire.c',
    util_sources, '../../lib/core/stash.c', '../../lib/sys/lock.c',
    '../../plugins/sock/congestion.c', '../../plugins/sock/cookies.c',
    '../../plugins/sock/mtu.c', '../../plugins/sock/receiver.c', '../../plugins/sock/wire.c',
    include_directories: [internal_inc, plugin_inc],
    dependencies: support_dep,
  ),
  suite: 'unit',
  timeout: 300,
)

if has_openssl
  test('unit-sealing',
    executable('unit-sealing', 'sealing.c', crypto_sources, '../../lib/util/stdio_guard.c',
      include_directories: [internal_inc, plugin_inc],
      dependencies: [support_dep, openssl_dep],
    ),
    suite: 'unit',
    timeout: 300,
  )
endif
