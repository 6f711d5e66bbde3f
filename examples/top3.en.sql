WITH product_sales AS (
  -- Completed orders in one currency: returns and cancellations are left out.
  SELECT region, category, product, SUM(amount) AS total
  FROM sales
  WHERE status = 'completed' AND currency = 'CNY'
  GROUP BY region, category, product
), ranked AS (
  -- The product's name settles a tie, so the answer is the same every time.
  SELECT region, category, product, total,
         ROW_NUMBER() OVER (PARTITION BY region, category ORDER BY total DESC, product) AS place
  FROM product_sales
)
SELECT region, category, place, product, total
FROM ranked
WHERE place <= 3
ORDER BY region, category, place
