version: 1
sources:
  - id: sales
    ontology: retail
    description: One row for each order, from January 2025 to September 2026
    reader: {kind: csv, files: data/sales.csv}
    key: [order_no]
    title: order_no
    time: order_date
    columns:
      order_no: {role: key}
      order_date:
        description: The day on which the order was placed
        role: time
      customer_id: {role: key}
      region:
        description: The customer's sales region
      quantity: {role: measure, aggregate: sum, synonyms: [units]}
      amount:
        description: Paid after discounts, in the order's currency; returned and cancelled orders keep their amount
        role: measure
        aggregate: sum
        currency: currency
      currency:
        description: CNY or USD; amounts in different currencies must not be added
        values: {CNY: [yuan, RMB], USD: [dollars]}
      status:
        description: One of completed, returned, cancelled and pending
        values: {cancelled: [canceled]}
      return_date:
        description: Set only on returned orders
        role: time
  - id: customers
    ontology: retail
    description: One row for each customer
    reader: {kind: csv, files: data/customers.csv}
    key: [customer_id]
    title: customer_id
    time: signup_date
    columns:
      customer_id: {role: key}
      tier:
        description: One of standard, silver and gold
