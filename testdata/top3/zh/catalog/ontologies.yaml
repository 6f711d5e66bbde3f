version: 1
ontologies:
  - id: retail
    description: 一家网店的销售与客户（合成数据）
    links:
      - {from: 电商销售数据.客户编号, to: 客户.客户编号, cardinality: many_to_one}
    knowledge_bases:
      - {id: policies, files: data/policies/**, enabled: true}
