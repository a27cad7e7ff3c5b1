name: user searches for issues
prompt: search for open issues in the anthropics/anthropic-sdk-python repo
expect:
  tool: search_issues
---
name: user lists issues
prompt: list all open issues in anthropics/anthropic-sdk-python
expect:
  tool: list_issues
