# Needs Node.js and ANTHROPIC_API_KEY. The server is only asked for its tool list, so placeholders do for its credentials.
server:
  command: [npx, -y, "@modelcontextprotocol/server-slack@2025.4.25"]
  env: {SLACK_BOT_TOKEN: not-a-real-token, SLACK_TEAM_ID: T00000000}
scenarios: [scenarios]
model: claude-sonnet-5-5
