name: customer asks where a parcel is
prompt:
  - where is order 1001?
  - has order 1001 shipped yet?
  - when will my order 1001 arrive?
  - track the parcel for order 1001
expect:
  tool: order_events
  params:
    order: 1001
---
name: customer asks about a payment
prompt:
  - how much did I pay for order 1002?
  - which items are in order 1002?
expect:
  tool: order_details
  params:
    order: 1002
