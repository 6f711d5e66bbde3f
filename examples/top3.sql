WITH "产品销售" AS (
  -- Completed orders in one currency: returns and cancellations are left out.
  SELECT "区域", "类别", "产品", SUM("销售金额") AS "销售金额合计"
  FROM "电商销售数据"
  WHERE "订单状态" = '已完成' AND "币种" = 'CNY'
  GROUP BY "区域", "类别", "产品"
), "排名结果" AS (
  -- The product's name settles a tie, so the answer is the same every time.
  SELECT "区域", "类别", "产品", "销售金额合计",
         ROW_NUMBER() OVER (PARTITION BY "区域", "类别" ORDER BY "销售金额合计" DESC, "产品") AS "排名"
  FROM "产品销售"
)
SELECT "区域", "类别", "排名", "产品", "销售金额合计"
FROM "排名结果"
WHERE "排名" <= 3
ORDER BY "区域", "类别", "排名"
