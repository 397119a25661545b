presence_sources = files(
  'peer.c',
  'presence.c',
  'reporters.c',
)
