version: 1
id: returns
name: Returns desk
description: Refunds for the shop's returned orders
roles: [clerk, manager]
objects:
  - key: refund
    description: Money owed for one order, in CNY
    fields: {order_no: VARCHAR, amount: "DECIMAL(18,2)", reason: VARCHAR, closed_on: DATE, requested_by: VARCHAR}
    states: [requested, paid, declined, withdrawn]
queries:
  - key: refunds
    description: Your own refunds, and those that were imported and have no owner
    object: refund
    where: requested_by = CURRENT_USER() OR requested_by IS NULL
    roles: [clerk, manager]
  - key: all_refunds
    description: Everyone's refunds
    object: refund
    roles: [manager]
commands:
  - type: request_refund
    description: Opens a refund for an order
    object: refund
    creates: requested
    payload: [order_no, amount]
    optional: [reason]
    set: {requested_by: CURRENT_USER()}
    require: amount > 0
    roles: [clerk]
    risk: LOW
  - type: correct_amount
    description: Changes the amount; above 500 a manager approves
    object: refund
    from: [requested]
    payload: [amount]
    require: amount > 0
    roles: [clerk]
    risk: MEDIUM
    approval: {roles: [manager], when: amount > 500}
  - type: pay_refund
    description: Marks a refund as paid, once a manager approves
    object: refund
    from: [requested]
    to: paid
    set: {closed_on: CURRENT_DATE}
    roles: [clerk]
    risk: HIGH
    approval: {roles: [manager]}
  - type: withdraw_refund
    description: Takes back a refund that you requested
    object: refund
    from: [requested]
    to: withdrawn
    set: {closed_on: CURRENT_DATE}
    require: requested_by = CURRENT_USER()
    roles: [clerk]
    risk: LOW
  - type: decline_refund
    description: Closes a refund without paying
    object: refund
    from: [requested]
    to: declined
    payload: [reason]
    set: {closed_on: CURRENT_DATE}
    roles: [manager]
    risk: LOW
