test('verbs-credit',
  executable('unit_credit', 'unit_credit.c', verbs_credit_sources,
    include_directories: [internal_inc, plugin_inc],
    dependencies: support_dep,
  ),
  suite: 'verbs',
)

if not has_verbs
  subdir_done()
endif

unit_device = executable('unit_device', 'unit_device.c',
  dependencies: [support_dep, dl_dep, verbs_deps],
  link_args: '-Wl,--no-as-needed',
  export_dynamic: true,
)
test_verbs = executable('test_verbs',
  'absence.c', 'auto.c', 'connections.c', 'costs.c', 'datagrams.c', 'discovery.c', 'endings.c',
  'fixtures.c', 'floods.c', 'keys.c', 'links.c', 'locked_memory.c', 'main.c', 'perf.c',
  '../programs/program.c',
  c_args: ['-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    '-DHAS_OPENSSL=@0@'.format(has_openssl.to_int())],
  dependencies: support_dep,
)
test('verbs-absent', test_verbs, args: '--absent', depends: [cci_info, plugin_targets], suite: 'verbs')

if get_option('verbs_tests') != ''
  test('verbs-device', find_program('run'),
    args: [meson.project_build_root(), get_option('verbs_tests')],
    depends: [conformance, test_verbs, unit_device, bench_verbs_calls, cci_perf, plugin_targets,
      cci_run_targets],
    env: cci_run_env,
    suite: 'verbs',
    is_parallel: false,
    timeout: 0, # Each test has its own, and so has the guest.
  )
endif
