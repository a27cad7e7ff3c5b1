server:
  command: [go, run, .]
scenarios: [scenarios]
model: keyword
