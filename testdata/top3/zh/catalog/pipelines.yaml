version: 1
sources:
  - id: 电商销售数据
    ontology: retail
    description: 每行一张订单，2025 年 1 月至 2026 年 9 月
    reader: {kind: csv, files: data/电商销售数据.csv}
    key: [订单编号]
    title: 订单编号
    time: 订单日期
    columns:
      订单编号: {role: key}
      订单日期:
        description: 下单日期
        role: time
      客户编号: {role: key}
      区域:
        description: 客户所在的销售大区
      数量: {role: measure, aggregate: sum, synonyms: [销量]}
      销售金额:
        description: 折后实付金额，币种见“币种”列；退货和取消的订单保留原金额
        role: measure
        aggregate: sum
        currency: 币种
      币种:
        description: CNY 或 USD；不同币种的金额不能直接相加
        values: {CNY: [人民币], USD: [美元]}
      订单状态:
        description: 已完成、已退货、已取消或待发货
      退货日期:
        description: 仅已退货的订单有值
        role: time
  - id: 客户
    ontology: retail
    description: 每行一位客户
    reader: {kind: csv, files: data/客户.csv}
    key: [客户编号]
    title: 客户编号
    time: 注册日期
    columns:
      客户编号: {role: key}
      会员等级:
        description: 普通、银卡或金卡
