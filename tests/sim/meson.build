sim_inc = [internal_inc, plugin_inc, include_directories('.')]
sim_link_args = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'free', 'eventfd', 'eventfd_write',
                'ppoll']
  sim_link_args += '-Wl,--wrap=' + name
endforeach
# Fortified builds call ppoll by another name.
sim_args = ['-U_FORTIFY_SOURCE']

# The real library and sock, on simulated hosts.
sim_sources = [engine_sources, address_sources, util_sources, sock_protocol_sources,
  files('host.c', 'memory.c', 'network.c', 'socket.c', 'trace.c', 'world.c')]
sim_library = static_library('sim', sim_sources, 'ledger.c', 'program.c', 'scenario.c',
  include_directories: sim_inc, c_args: sim_args)
sim_dep = declare_dependency(link_with: sim_library, include_directories: sim_inc,
  compile_args: sim_args, link_args: sim_link_args, dependencies: threads_dep)

executable('cci-soak', 'soak.c', dependencies: sim_dep)
