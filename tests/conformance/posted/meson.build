posted_sources = files(
  'addresses.c', 'arguments.c', 'atomics.c', 'cancel.c', 'control.c', 'counters.c', 'departures.c',
  'fixtures.c', 'groups.c', 'huge.c', 'identity.c', 'impostor.c', 'keys.c', 'levels.c',
  'model.c', 'multi_receive.c', 'push_back.c', 'random_matching.c', 'scale.c', 'tags.c',
)

# This replaces functions that the sanitizers replace too.
if is_plain_build
  posted_sources += files('locks.c')
endif
