subdir('info')
subdir('perf')
