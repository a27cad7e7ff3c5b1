# Needs github-mcp-server on the PATH, GITHUB_PERSONAL_ACCESS_TOKEN and ANTHROPIC_API_KEY.
# The server is only asked for its tool list: no tool is called.
server:
  command: [github-mcp-server, stdio]
  env:
    GITHUB_PERSONAL_ACCESS_TOKEN: "${env.GITHUB_PERSONAL_ACCESS_TOKEN}"
scenarios: [scenarios]
model: claude-sonnet-5-5
