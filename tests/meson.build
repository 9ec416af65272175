# Test code takes longer to optimize than to run. Whatever includes Check gets this.
if get_option('optimization') in ['2', '3']
  check_dep = declare_dependency(dependencies: check_dep, compile_args: '-O1')
endif

# Priorities: a program that takes long starts early, so that it does not end alone.
priority_longest = 20
priority_long = 10

under_tsan = get_option('b_sanitize') == 'thread'

subdir('support')
subdir('conformance')
subdir('auto')
subdir('tcp')
subdir('system')
subdir('sm')
subdir('trouble')
if has_openssl
  subdir('keyed')
endif
if has_libfabric
  subdir('libfabric')
endif

# These have one thread, or use threads only as the suites above do.
if not under_tsan
  subdir('setup')
  subdir('preload')
  subdir('programs')
  subdir('network')
  subdir('faults')
  subdir('cci-run')
  subdir('verbs')
  subdir('unit')
  subdir('sim')
  subdir('stream')
  subdir('fuzz')
  subdir('mpi')
  subdir('wire')
  subdir('soak')
  subdir('manual')
  subdir('errors')
endif
