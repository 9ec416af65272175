traffic = executable('traffic', 'traffic.c',
  c_args: '-DHAS_OPENSSL=@0@'.format(has_openssl.to_int()),
  dependencies: support_dep,
)
foreach name, arguments : {'saved': [], 'live': [traffic]}
  test('dissector-' + name, find_program('python3'),
    args: ['-B', files('check.py'), dissector, arguments],
    env: {'HAS_OPENSSL': has_openssl.to_int().to_string()},
    depends: plugin_targets,
    suite: 'wire',
    timeout: 300,
  )
endforeach

run_target('renew-capture',
  command: [find_program('python3'), '-B', files('check.py'), dissector, traffic,
    files('capture.pcap')],
  depends: plugin_targets,
)
