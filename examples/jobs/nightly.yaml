# yaml-language-server: $schema=../../job.schema.json
# From the root of the project: windlass run examples/jobs/nightly.yaml -A since=2024-03-01
resources:
  examples: examples
  shop: sqlite:${SHOP_DB-example.db}

transfers:
  load:
    importer: { resource: examples, path: orders.csv }
    exporter: { resource: shop, table: orders, key: [id] }

  report:
    importer:
      resource: shop
      table: orders
      columns: [id, customer, total]
      where: ordered_on >= :{since}
    exporter: '-'
