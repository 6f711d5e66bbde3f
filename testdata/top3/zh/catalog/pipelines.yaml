version: 1
sources:
  - id: 电商销售数据
    ontology: retail
    description: 每行一张订单，2025 年 1 月至 2026 年 9 月
    reader: {kind: csv, files: data/电商销售数据.csv}
    columns:
      订单日期:
        description: 下单日期
      区域:
        description: 客户所在的销售大区
      销售金额:
        description: 折后实付金额，币种见“币种”列；退货和取消的订单保留原金额
        synonyms: [销售额, 营业额]
      币种:
        description: CNY 或 USD；不同币种的金额不能直接相加
      订单状态:
        description: 已完成、已退货、已取消或待发货
      退货日期:
        description: 仅已退货的订单有值
  - id: 客户
    ontology: retail
    description: 每行一位客户
    reader: {kind: csv, files: data/客户.csv}
    columns:
      会员等级:
        description: 普通、银卡或金卡
