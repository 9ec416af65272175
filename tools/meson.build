subdir('info')
subdir('perf')
subdir('run')
