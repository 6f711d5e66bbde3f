version: 1
ontologies:
  - id: retail
    description: An online shop's sales and customers (synthetic data)
    links:
      - {from: sales.customer_id, to: customers.customer_id, cardinality: many_to_one}
    knowledge_bases:
      - {id: policies, files: data/policies/**, enabled: true}
