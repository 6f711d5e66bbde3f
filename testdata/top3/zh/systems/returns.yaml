version: 1
id: returns
name: 退货服务台
description: 处理商店退货订单的退款
roles: [clerk, manager]
objects:
  - key: refund
    description: 一笔订单的应退款项，单位为人民币元
    fields: {order_no: VARCHAR, amount: "DECIMAL(18,2)", reason: VARCHAR, closed_on: DATE, requested_by: VARCHAR}
    states: [requested, paid, declined, withdrawn]
queries:
  - key: refunds
    description: 你发起的退款，以及导入的无归属退款
    object: refund
    where: requested_by = CURRENT_USER() OR requested_by IS NULL
    roles: [clerk, manager]
  - key: all_refunds
    description: 所有人的退款
    object: refund
    roles: [manager]
commands:
  - type: request_refund
    description: 为订单发起退款
    object: refund
    creates: requested
    payload: [order_no, amount]
    optional: [reason]
    set: {requested_by: CURRENT_USER()}
    require: amount > 0
    roles: [clerk]
    risk: LOW
  - type: correct_amount
    description: 更正退款金额，超过 500 元须经理审批
    object: refund
    from: [requested]
    payload: [amount]
    require: amount > 0
    roles: [clerk]
    risk: MEDIUM
    approval: {roles: [manager], when: amount > 500}
  - type: pay_refund
    description: 经理审批后将退款标记为已支付
    object: refund
    from: [requested]
    to: paid
    set: {closed_on: CURRENT_DATE}
    roles: [clerk]
    risk: HIGH
    approval: {roles: [manager]}
  - type: withdraw_refund
    description: 撤回你发起的退款
    object: refund
    from: [requested]
    to: withdrawn
    set: {closed_on: CURRENT_DATE}
    require: requested_by = CURRENT_USER()
    roles: [clerk]
    risk: LOW
  - type: decline_refund
    description: 拒绝并关闭退款
    object: refund
    from: [requested]
    to: declined
    payload: [reason]
    set: {closed_on: CURRENT_DATE}
    roles: [manager]
    risk: LOW
