# The programs are Debian's, and cannot load a provider that was built with a sanitizer.
if not has_libfabric or get_option('b_sanitize') != 'none'
  subdir_done()
endif

proofs = {
  'fi-info': ['info'],
  'fi-pingpong-rdm': ['pingpong', 'rdm', 'auto', '1m'],
  'fi-pingpong-msg': ['pingpong', 'msg', 'sock', '1m'],
  'fi-pingpong-dgram': ['pingpong', 'dgram', 'sock', '64k'],
  'mpi-netpipe': ['netpipe'],
}

open_mpi_dep = dependency('ompi-c', required: false, include_type: 'system')
mpi_ranks = []
if open_mpi_dep.found()
  mpi_ranks = executable('mpi-ranks',
    'collectives.c', 'main.c', 'matching.c', 'sizes.c', '../support/pattern.c',
    include_directories: support_inc,
    dependencies: open_mpi_dep,
  )
endif
ranks_path = open_mpi_dep.found() ? mpi_ranks.full_path() : ''
proofs += {'mpi-one-host': ['one_host', ranks_path], 'mpi-lossy-hosts': ['lossy_hosts', ranks_path]}

foreach name, arguments : proofs
  test(name, find_program('python3'),
    args: ['-B', files('proofs.py'), arguments],
    env: {'FI_PROVIDER_PATH': libfabric_provider_dir},
    depends: [libfabric_provider, plugin_targets, mpi_ranks],
    suite: 'mpi',
    timeout: 600,
    priority: name.startswith('mpi') ? priority_longest : 0,
  )
endforeach
