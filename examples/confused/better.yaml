# Wording to put to the test: mcprove fix examples/confused --try examples/confused/better.yaml
order_details:
  description: Get the items, the price and the payment of an order.
order_events:
  description: "Track an order's delivery: where its parcel is, whether it has shipped, and when it will arrive."
