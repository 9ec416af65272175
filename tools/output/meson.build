# What cci-info and cci-top share. Include it as "output/NAME.h".
output_dep = declare_dependency(
  sources: files('json_writer.c', 'seconds.c', 'text_writer.c', 'utf8.c'),
  include_directories: include_directories('..'),
)
