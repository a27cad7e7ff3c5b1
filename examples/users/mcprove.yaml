server:
  command: [go, run, .]
scenarios: [scenarios]
