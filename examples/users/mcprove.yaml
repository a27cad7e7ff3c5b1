server:
  command: [go, run, .]
scenarios: [scenarios]

# The answers of this small open model are recorded, so no key is needed.
# Another model runs live: --model claude-sonnet-5-5, or --model keyword.
model: compat/granite-4.0-350m
answers: answers.jsonl
