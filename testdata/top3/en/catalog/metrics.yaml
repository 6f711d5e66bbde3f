version: 1
metrics:
  - {id: revenue, processor: sales_daily, expression: revenue, unit: CNY, description: Completed orders in CNY}
  - {id: average_order, processor: sales_daily, expression: "ROUND(revenue / completed, 2)", unit: CNY, description: Revenue for each completed order in CNY}
  - {id: return_rate, processor: sales_daily, expression: "ROUND(100.0 * returned / orders, 1)", unit: "%", description: The share of all orders that were returned}
  - {id: buyers, processor: sales_daily, expression: buyers, description: Customers with a completed order}
