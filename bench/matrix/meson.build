# One client and server, over each library that is installed. See job.h.
matrix_dep = declare_dependency(
  link_whole: static_library('matrix', 'client.c', 'job.c', 'main.c', 'server.c',
    c_args: strict_args,
    include_directories: '..',
    dependencies: perf_harness_dep,
  ),
  include_directories: '..',
  dependencies: [perf_harness_dep, threads_dep],
)

tagged_dep = declare_dependency(sources: 'link_tagged.c')
links = {
  'cci': [['link_cci.c'], [perf_ends_dep]],
  'post': [['tagger_post.c'], [perf_ends_dep, tagged_dep]],
  'fabric': [['tagger_fabric.c'], [libfabric_dep, tagged_dep]],
  'mpi': [['tagger_mpi.c'], [dependency('ompi-c', required: false), tagged_dep]],
  'ucx': [['tagger_ucx.c'], [dependency('ucx', required: false), tagged_dep]],
  'tcp': [['link_tcp.c', 'pipe_bare.c'], []],
  'tls': [['link_tcp.c', 'pipe_tls.c', '../tls_session.c'], [openssl_dep]],
  'udp': [['link_udp.c'], []],
  'zeromq': [['link_zeromq.c'], [dependency('libzmq', required: false)]],
}

foreach name, link : links
  link_deps = [matrix_dep]
  foreach dep : link[1]
    link_deps += dep.found() ? dep.as_system() : disabler()
  endforeach
  executable('matrix-' + name, link[0], c_args: strict_args, dependencies: link_deps)
endforeach
