# The programs that scripts/compare runs. None is installed.
bench_peer_dep = declare_dependency(
  link_whole: static_library('bench_peer', 'peer.c',
    c_args: strict_args,
    dependencies: perf_harness_dep,
  ),
  dependencies: perf_harness_dep,
)

executable('bench-cci', 'scenarios.c',
  c_args: strict_args,
  dependencies: [bench_peer_dep, perf_ends_dep],
)
executable('bench-delay', 'delay.c', c_args: strict_args, dependencies: perf_harness_dep)

foreach name : ['udp', 'tcp', 'sockets']
  executable('bench-' + name, name + '.c', c_args: strict_args, dependencies: bench_peer_dep)
endforeach

foreach name, package : {'zeromq': 'libzmq', 'enet': 'libenet'}
  library_dep = dependency(package, required: false, include_type: 'system')
  if library_dep.found()
    executable('bench-' + name, name + '.c',
      c_args: strict_args,
      dependencies: [bench_peer_dep, library_dep],
    )
  endif
endforeach

if has_openssl
  executable('bench-tls', 'tls.c', 'tls_session.c',
    c_args: strict_args,
    dependencies: [bench_peer_dep, openssl_dep],
  )
endif

if has_verbs
  bench_verbs_calls = executable('bench-verbs-calls', 'verbs_calls.c', 'verbs_counters.c',
    c_args: strict_args,
    export_dynamic: true,
    dependencies: [perf_ends_dep, dl_dep, verbs_deps[0].partial_dependency(compile_args: true)],
  )
endif

subdir('matrix')
