version: 1
processors:
  - id: sales_daily
    source: sales
    group_by: [region, category, product, currency]
    time: {column: order_date, grain: day}
    states:
      revenue: {type: sum, column: amount, filter: "status = 'completed' AND currency = 'CNY'"}
      completed: {type: count, filter: "status = 'completed' AND currency = 'CNY'"}
      returned: {type: count, filter: "status = 'returned'"}
      settled: {type: count, filter: "status IN ('completed', 'returned')"}
      orders: {type: count}
      buyers: {type: distinct, column: customer_id, filter: "status = 'completed'"}
