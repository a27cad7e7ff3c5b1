name: user catches up on a channel
prompt:
  - what were the last 5 messages in C0123ABCD?
  - catch me up on the 5 latest posts in channel C0123ABCD
expect:
  tool: slack_get_channel_history
  params:
    channel_id: C0123ABCD
    limit: 5
  never: [slack_post_message]
---
name: user reads a thread
prompt: what did people answer to message 1718000000.000100 in C0123ABCD?
expect:
  tool: slack_get_thread_replies
  params:
    thread_ts: "1718000000.000100"  # text, as a number would lose its last zeros
---
name: user posts to a channel
prompt: tell C0123ABCD that the deploy is finished
expect:
  tool: slack_post_message
  params:
    channel_id: C0123ABCD
    text: {matches: "(?i)deploy"}
---
name: user answers within a thread
prompt: answer "on it" under message 1718000000.000100 in C0123ABCD
expect:
  tool: slack_reply_to_thread
  never: [slack_post_message]
---
name: user reacts to a message
prompt: give message 1718000000.000100 in C0123ABCD a thumbs up
expect:
  tool: slack_add_reaction
  params:
    reaction: {oneOf: [thumbsup, "+1"]}
---
name: a channel's name must be looked up first
prompt: what is new in the releases channel?
expect:
  tool: slack_list_channels
---
name: user asks about one person
prompt: what time zone is U0456EFGH in?
expect:
  tool: slack_get_user_profile
  params:
    user_id: U0456EFGH
---
name: drafting a message needs no tool
prompt: suggest a friendly way to word a reminder about timesheets, but do not send it
expect: {noTool: true}
