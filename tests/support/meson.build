support_inc = include_directories('..')
support_deps = [cci_dep, check_dep, threads_dep]

# Helpers for tests that use only the public interface. Include them as "support/NAME.h".
support_dep = declare_dependency(
  link_with: static_library('support',
    'child.c', 'contention.c', 'daemon.c', 'expect.c', 'key.c', 'netns.c', 'node.c', 'pattern.c', 'peer.c',
    'posting.c', 'region.c', 'runner.c', 'stream.c', 'usage.c',
    include_directories: support_inc,
    dependencies: support_deps,
  ),
  include_directories: support_inc,
  dependencies: support_deps,
)
