fuzz_lib = '../../lib/'
fuzz_host_sources = files(fuzz_lib / 'core/auto/query.c', fuzz_lib / 'core/host.c',
  fuzz_lib / 'sys/address.c')
fuzz_script_dep = declare_dependency(sources: 'script.c', link_args: '-Wl,--wrap=_exit')
fuzz_stage_dep = declare_dependency(sources: 'stage.c', dependencies: [fuzz_script_dep, sim_dep])

fuzz_targets = {
  'config': declare_dependency(sources: fuzz_host_sources + error_sources + files(
    fuzz_lib / 'core/config.c', fuzz_lib / 'core/ini.c', fuzz_lib / 'core/keys.c',
    fuzz_lib / 'core/value.c', fuzz_lib / 'sys/cpus.c', fuzz_lib / 'util/arena.c')),
  'connection': fuzz_stage_dep,
  'key_file': declare_dependency(sources: files('../../plugins/crypto/key_file.c'),
    include_directories: plugin_inc),
  'listener': fuzz_stage_dep,
  'posted': declare_dependency(sources: 'poster.c', dependencies: [fuzz_script_dep, stream_dep]),
  'rules': declare_dependency(sources: files(fuzz_lib / 'preload/address.c',
    fuzz_lib / 'preload/rules.c')),
  'stream': declare_dependency(dependencies: [fuzz_script_dep, stream_dep]),
  'uri': declare_dependency(sources: fuzz_host_sources),
}
if has_openssl
  fuzz_targets += {
    'sealed': declare_dependency(dependencies: [fuzz_stage_dep, sim_keys_dep]),
    'vault': declare_dependency(dependencies: [fuzz_script_dep, stream_keyed_dep]),
  }
endif

# It leaves out support_dep, whose libcci would compete with the simulator's copy.
fuzz_replay = static_library('fuzz_replay', 'replay.c', '../support/runner.c',
  include_directories: [public_inc, support_inc], dependencies: check_dep)

foreach name, parts : fuzz_targets
  source = 'fuzz_@0@.c'.format(name)
  test('fuzz-' + name,
    executable('replay_' + name, source, include_directories: internal_inc,
      link_whole: fuzz_replay, dependencies: [parts, check_dep]),
    args: meson.current_source_dir() / 'corpus' / name / '*',
    suite: 'fuzz', timeout: 120)
  # scripts/fuzz builds these, with the whole tree instrumented.
  if cc.get_id() == 'clang'
    executable('fuzz_' + name, source, include_directories: internal_inc, dependencies: parts,
      link_args: '-fsanitize=fuzzer', build_by_default: false)
  endif
endforeach
