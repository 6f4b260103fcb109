resources:
  shop: sqlite:shop.db

transfers:
  load:
    importer: inbox/${day}.csv
    model: sales.dmdl
    exporter: { resource: shop, table: sales, mode: merge }
    rejects: rejects/${day}.jsonl
    maxRejects: 10

  report:
    importer:
      resource: shop
      query: SELECT customer, sum(quantity) AS items FROM sales GROUP BY customer ORDER BY customer
    exporter: reports/${day}.csv
