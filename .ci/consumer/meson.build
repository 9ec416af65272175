project('consumer', 'c')

executable('exchange', 'exchange.c', dependencies: dependency('cci', version: '>=3'), install: true)
