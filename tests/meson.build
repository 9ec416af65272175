# Test code takes longer to optimize than to run. Whatever includes Check gets this.
if get_option('optimization') in ['2', '3']
  check_dep = declare_dependency(dependencies: check_dep, compile_args: '-O1')
endif

# Priorities: a program that takes long starts early, so that it does not end alone.
priority_longest = 20
priority_long = 10

subdir('support')
subdir('setup')
subdir('conformance')
subdir('programs')
subdir('network')
subdir('auto')
subdir('faults')
subdir('tcp')
subdir('verbs')
subdir('system')
subdir('sm')

# These have one thread, so ThreadSanitizer could find nothing in them.
if get_option('b_sanitize') != 'thread'
  subdir('unit')
  subdir('sim')
  subdir('stream')
  subdir('fuzz')
endif
