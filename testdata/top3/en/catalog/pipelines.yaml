version: 1
sources:
  - id: sales
    ontology: retail
    description: One row for each order, from January 2025 to September 2026
    reader: {kind: csv, files: data/sales.csv}
    columns:
      order_date:
        description: The day on which the order was placed
      region:
        description: The customer's sales region
      amount:
        description: Paid after discounts, in the order's currency; returned and cancelled orders keep their amount
        synonyms: [revenue, turnover]
      currency:
        description: CNY or USD; amounts in different currencies must not be added
      status:
        description: One of completed, returned, cancelled and pending
      return_date:
        description: Set only on returned orders
  - id: customers
    ontology: retail
    description: One row for each customer
    reader: {kind: csv, files: data/customers.csv}
    columns:
      tier:
        description: One of standard, silver and gold
