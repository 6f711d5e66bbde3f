version: 1
dashboards:
  - id: overview
    title: 销售概览
    pages:
      - id: main
        tiles:
          - {id: revenue, title: 成交金额, chart: kpi, metric: 成交金额}
          - {id: average_order, title: 客单价, chart: kpi, metric: 客单价}
          - {id: return_rate, title: 退货率, chart: kpi, metric: 退货率}
          - {id: buyers, title: 购买客户数, chart: kpi, metric: 购买客户数}
          - {id: by_month, title: 每月成交金额, chart: line, metric: 成交金额, x: 订单日期, grain: month}
          - {id: by_region, title: 各区域成交金额, chart: bar, metric: 成交金额, x: 区域}
          - {id: by_category, title: 各类别成交金额, chart: pie, metric: 成交金额, x: 类别}
          - {id: by_product, title: 畅销产品, chart: table, metric: 成交金额, x: 产品, top: 5}
