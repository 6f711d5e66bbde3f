version: 1
metrics:
  - id: revenue
    processor: sales_daily
    expression: revenue
    unit: CNY
    synonyms: [turnover]
    description: Completed orders in CNY
  - id: average_order
    processor: sales_daily
    expression: ROUND(revenue / completed, 2)
    unit: CNY
    synonyms: [average order value]
    description: Revenue for each completed order in CNY
  - id: return_rate
    processor: sales_daily
    expression: ROUND(100.0 * returned / settled, 1)
    unit: "%"
    description: Returned orders as a share of the completed and returned ones, as the returns policy has it
  - id: buyers
    processor: sales_daily
    expression: buyers
    description: Customers with a completed order
  - id: refunds
    source: sales
    expression: SUM(amount)
    filter: status = 'returned' AND currency = 'CNY'
    time: return_date
    unit: CNY
    description: Returned orders in CNY, by the day of their return
