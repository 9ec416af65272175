examples = []
foreach name : ['echo_server', 'echo_client', 'ev_echo_server', 'ev_echo_client', 'file_serve',
                'file_fetch', 'upper_server', 'upper_client', 'rpc_server', 'rpc_client', 'hash_table']
  examples += executable(name.replace('_', '-'), name + '.c',
    c_args: strict_args,
    dependencies: name.startswith('ev_') ? [cci_dep, ev_dep] : [cci_dep, threads_dep],
  )
endforeach

subdir('plugin')
