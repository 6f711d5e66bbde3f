version: 1
processors:
  - id: 销售日汇总
    source: 电商销售数据
    group_by: [区域, 类别, 产品, 币种]
    time: {column: 订单日期, grain: day}
    states:
      revenue: {type: sum, column: 销售金额, filter: "订单状态 = '已完成' AND 币种 = 'CNY'"}
      completed: {type: count, filter: "订单状态 = '已完成' AND 币种 = 'CNY'"}
      returned: {type: count, filter: "订单状态 = '已退货'"}
      settled: {type: count, filter: "订单状态 IN ('已完成', '已退货')"}
      orders: {type: count}
      buyers: {type: distinct, column: 客户编号, filter: "订单状态 = '已完成'"}
