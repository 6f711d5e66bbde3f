version: 1
dashboards:
  - id: overview
    title: Sales overview
    pages:
      - id: main
        tiles:
          - {id: revenue, title: Revenue, chart: kpi, metric: revenue}
          - {id: average_order, title: Average order, chart: kpi, metric: average_order}
          - {id: return_rate, title: Return rate, chart: kpi, metric: return_rate}
          - {id: buyers, title: Buyers, chart: kpi, metric: buyers}
          - {id: by_month, title: Revenue by month, chart: line, metric: revenue, x: order_date, grain: month}
          - {id: by_region, title: Revenue by region, chart: bar, metric: revenue, x: region}
          - {id: by_category, title: Revenue by category, chart: pie, metric: revenue, x: category}
          - {id: by_product, title: Best-selling products, chart: table, metric: revenue, x: product, top: 5}
