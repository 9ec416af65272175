test('run-rules',
  executable('test_rules', 'test_rules.c', preload_rules_sources,
    include_directories: internal_inc,
    dependencies: support_dep,
  ),
  suite: 'cci-run',
)

# The other programs cannot load a shim that was built with a sanitizer.
cci_run_env = {}
cci_run_targets = []
if get_option('b_sanitize') != 'none'
  subdir_done()
endif
cci_run_env = {'CCI_RUN': cci_run.full_path(), 'ECHO_DIRECTORY': meson.current_build_dir(),
  'HAS_CRYPTO': has_openssl.to_string()}
cci_run_targets = [cci_run, libcci_preload, plugin_targets]

echo_unseen_sources = files('echo.c', 'echo_unseen.c', 'unseen.c')
echoes = [
  executable('echo-unseen', echo_unseen_sources),
  executable('echo-libev', 'echo.c', 'echo_libev.c', dependencies: ev_dep,
    c_args: '-fno-strict-aliasing'),
]
if cc.links('int main(void) { return 0; }', args: '-static', name: 'a static program')
  echoes += executable('echo-static', echo_unseen_sources, link_args: '-static')
endif
libevent_dep = dependency('libevent_core', required: false)
if libevent_dep.found()
  echoes += executable('echo-libevent', 'echo.c', 'echo_libevent.c', dependencies: libevent_dep)
endif

run_scripts = {
  'launcher': ['launcher.py'],
  'echoes': ['echoes.py'],
  'keys': ['keys.py'],
  'two-hosts': ['two_hosts.py'],
}
foreach name : ['redis', 'memcached', 'nginx', 'iperf3', 'python']
  run_scripts += {name: ['one_host.py', name]}
endforeach

foreach name, words : run_scripts
  test('run-' + name, find_program('python3'),
    args: ['-B', files(words[0]), words.get(1, [])],
    env: cci_run_env,
    depends: [cci_run_targets, echoes],
    suite: 'cci-run',
    timeout: 600,
    priority: priority_long,
  )
endforeach
