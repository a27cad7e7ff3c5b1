server:
  command: [go, run, .]
scenarios: [scenarios]
model: claude-sonnet-5-5
