name: times
tools:
  - name: convert_time
    arguments: {source_timezone: UTC, time: "12:00", target_timezone: Asia/Tokyo}
    assertions: [{type: matches, path: $.target.datetime, expected: "T21:00:00"}]
  - {name: get_current_time, arguments: {timezone: Nowhere/Land}, assertions: [{type: error}]}
