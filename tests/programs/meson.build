damaging_perf = executable('damaging-perf', 'damage.c',
  objects: cci_perf.extract_all_objects(recursive: false),
  dependencies: perf_ends_dep,
  link_args: ['-Wl,--wrap=cci_send', '-Wl,--wrap=cci_rma', '-Wl,--wrap=cci_post'],
)

program_runner = static_library('program_runner', 'main.c', 'program.c', dependencies: support_dep)

foreach name : ['harness', 'perf', 'examples']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name),
      c_args: '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
      link_whole: program_runner,
      dependencies: [perf_harness_dep, support_dep],
    ),
    suite: 'programs',
    env: {'CCI_CONFIG': meson.current_source_dir() / 'loopback.ini'},
    depends: [cci_perf, damaging_perf, examples, plugin_targets],
    timeout: 300,
    priority: priority_long,
  )
endforeach
