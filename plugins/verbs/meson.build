verbs_deps = [
  dependency('libibverbs', version: '>=1.14.35', required: get_option('verbs')),
  dependency('librdmacm', required: get_option('verbs')),
]
has_verbs = verbs_deps[0].found() and verbs_deps[1].found()

verbs_credit_sources = files('credit.c')
verbs_sources = verbs_credit_sources + files(
  '../../lib/sys/address.c',
  '../../lib/sys/clock.c',
  '../../lib/sys/host_addresses.c',
  'buffers.c',
  'closing.c',
  'completions.c',
  'datagrams.c',
  'events.c',
  'frames.c',
  'groups.c',
  'listener.c',
  'manager.c',
  'memory.c',
  'peer.c',
  'plugin.c',
  'progress.c',
  'sends.c',
  'site.c',
  'terms.c',
)
