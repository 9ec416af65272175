# One source makes a sound transport and each kind of faulty one.
stub_targets = [
  shared_module('stub_progress', 'stub_progress.c', name_prefix: '',
    include_directories: internal_inc),
]
# Its soname is not the name of any file, so whatever links it lacks a dependency.
absent_library = shared_library('stub_dependency', 'stub_progress.c',
  include_directories: internal_inc, link_args: '-Wl,-soname,libcci_absent.so')
foreach name, fault : {
  'sock': 'NONE', 'other': 'OWN_LINGER', 'old': 'OLD_ABI', 'partial': 'NO_FLUSH', 'picky': 'PROBE_FAILS',
  'clash': 'CORE_KEY', 'sloppy': 'BAD_DEFAULT', 'needy': 'NEEDS_LIBRARY',
}
  stub_targets += shared_module('stub_' + name, 'stub_transport.c', name_prefix: '',
    include_directories: public_inc,
    c_args: ['-DSTUB_NAME="@0@"'.format(name), '-DSTUB_FAULT=' + fault],
    link_with: name == 'needy' ? absent_library : [])
endforeach

setup_args = [
  '-DSTUB_DIRECTORY="@0@"'.format(meson.current_build_dir()),
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
]
setup_support = static_library('setup_support',
  'fixture.c', 'load.c', 'namespace.c', address_sources, catalog_sources,
  include_directories: internal_inc, c_args: setup_args, dependencies: check_dep)

foreach name : ['config', 'cpus', 'discovery', 'limit', 'loader', 'log', 'memory', 'places', 'syntax', 'uri', 'value']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name),
      include_directories: internal_inc, c_args: setup_args, link_with: setup_support,
      link_args: name == 'memory' ? ['-Wl,--wrap=malloc', '-Wl,--wrap=calloc'] : [],
      dependencies: [check_dep, dl_dep, threads_dep]),
    suite: 'setup', depends: stub_targets, timeout: 120)
endforeach

# These run the real library and plugins.
foreach name : ['info', 'info_system', 'layout']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name),
      include_directories: internal_inc, link_with: setup_support,
      c_args: setup_args + [
        '-DCCI_INFO="@0@"'.format(cci_info.full_path()),
        '-DLIBCCI="@0@"'.format(libcci.full_path()),
        '-DPYTHON="@0@"'.format(find_program('python3').full_path()),
      ],
      dependencies: [check_dep, dl_dep]),
    suite: 'setup', depends: [cci_info, libcci] + plugin_targets + stub_targets, timeout: 120)
endforeach
