version: 1
metrics:
  - id: 成交金额
    processor: 销售日汇总
    expression: revenue
    unit: CNY
    synonyms: [销售额, 营业额, 营收, 收入]
    description: 已完成的人民币订单金额
  - id: 客单价
    processor: 销售日汇总
    expression: ROUND(revenue / completed, 2)
    unit: CNY
    description: 每张已完成人民币订单的平均金额
  - id: 退货率
    processor: 销售日汇总
    expression: ROUND(100.0 * returned / settled, 1)
    unit: "%"
    description: 按退货政策，已退货订单数除以已完成与已退货订单数之和
  - id: 购买客户数
    processor: 销售日汇总
    expression: buyers
    description: 有已完成订单的客户数
  - id: 退货金额
    source: 电商销售数据
    expression: SUM(销售金额)
    filter: 订单状态 = '已退货' AND 币种 = 'CNY'
    time: 退货日期
    unit: CNY
    description: 已退货的人民币订单金额，按退货日期统计
