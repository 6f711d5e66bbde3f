version: 1
metrics:
  - {id: 成交金额, processor: 销售日汇总, expression: revenue, unit: CNY, description: 已完成的人民币订单金额}
  - {id: 客单价, processor: 销售日汇总, expression: "ROUND(revenue / completed, 2)", unit: CNY, description: 每张已完成人民币订单的平均金额}
  - {id: 退货率, processor: 销售日汇总, expression: "ROUND(100.0 * returned / orders, 1)", unit: "%", description: 已退货订单占全部订单的比例}
  - {id: 购买客户数, processor: 销售日汇总, expression: buyers, description: 有已完成订单的客户数}
