- topic: overview
  summary: >-
    A source reads files, a metric is a formula over its rows, and a dashboard charts metrics. A processor rolls rows up into states, for speed or to keep no rows.
    The examples of every topic are for a draft of data/sales.csv as the source "sample" in the ontology "default",
    with the columns order_id, day, region, status, amount, refund and note.
  terms:
    - {name: sources, meaning: "Topic: files, retention, refresh, and what rows and columns mean. Kept in the section pipelines."}
    - {name: transforms, meaning: "Topic: the steps from files to rows."}
    - {name: processors, meaning: "Topic: dimensions, time and states."}
    - {name: metrics, meaning: "Topic: named figures."}
    - {name: dashboards, meaning: "Topic: pages and tiles."}
    - {name: ontologies, meaning: "Topic: groups of sources, with links, named filters and views."}
  rules:
    - Go in this order. Profile, create a draft, update, validate, preview, have the user approve, apply, run, query.
    - An update sets or removes whole objects, or replaces whole sections. It voids the last preview.
    - Expressions are Doris SQL over one row, with no clock and no subquery. Put a name that has spaces in double quotes, and text in single quotes.
    - Validation sees only the first 1000 rows of the sample, so a run can still fail on a later row.
    - Ask the user what a column means rather than guessing at outcomes, units or dates.
  examples: []

- topic: sources
  summary: A source makes one table from files.
  terms:
    - {name: id, meaning: The source's and its table's name.}
    - {name: ontology, meaning: The ontology that it belongs to.}
    - {name: description, meaning: What one row is.}
    - {name: reader, meaning: Its files and how they are read. A draft cannot change it.}
    - {name: retain, meaning: "rows (the default) keeps the table for SQL and for any grouping; aggregates keeps only the rollups."}
    - {name: refresh, meaning: "How often a server ingests what changed, such as 15m."}
    - {name: "label, synonyms", meaning: Other words for the table.}
    - {name: key, meaning: The columns that together tell rows apart.}
    - {name: title, meaning: The column that names a row.}
    - {name: time, meaning: "The default date: a column, or table.column of a table that the rows belong to."}
    - {name: columns, meaning: "For each column, its label, description, unit and synonyms, and the keys below."}
    - {name: role, meaning: "key, dimension, measure, time or flag."}
    - {name: aggregate, meaning: "What a number means by itself: sum, avg, min, max or none."}
    - {name: format, meaning: "number, integer, percent or currency."}
    - {name: currency, meaning: The column that says which currency each amount is in.}
    - {name: "entity, title", meaning: "On a key of a thing that has no table: the thing, and the column that names it."}
    - {name: values, meaning: Other words for some of the column's values.}
    - {name: transforms, meaning: See that topic.}
  rules:
    - With retain set to aggregates, a metric can be grouped and filtered only as its processor groups.
    - A key, title, time or role that is not declared is guessed when the source runs. none stops a guess.
  examples:
    - op: set
      kind: sources
      value:
        id: sample
        ontology: default
        description: One row for each order
        reader: {kind: csv, files: data/sales.csv}
        retain: rows
        refresh: 15m
        synonyms: [orders]
        key: [order_id]
        title: none
        time: day
        columns:
          amount: {description: Gross of tax, unit: EUR, synonyms: [turnover], role: measure, aggregate: sum}
          status: {values: {done: [completed, finished]}}

- topic: transforms
  summary: A source's transforms run in order, each on the columns that the one before leaves.
  terms:
    - {name: derive, meaning: "name, expression. Adds a column, or replaces one of that name."}
    - {name: filter, meaning: "expression. Keeps the rows where it holds."}
    - {name: rename, meaning: "column, to."}
    - {name: cast, meaning: "column, type, such as DECIMAL(18,2), BIGINT, DATE or VARCHAR."}
    - {name: drop, meaning: "columns."}
    - {name: default, meaning: "column, value. Stands in for NULL."}
    - {name: dedup, meaning: "columns (by default all), keep (first or last). Spans all the source's files, in the order of their names."}
  rules:
    - A cast that would lose a value fails the run, with the file and line.
    - Arithmetic with NULL gives NULL, so give a column its default first.
  examples:
    - op: set
      kind: sources
      value:
        id: sample
        ontology: default
        reader: {kind: csv, files: data/sales.csv}
        retain: rows
        time: day
        transforms:
          - {kind: dedup, columns: [order_id], keep: last}
          - {kind: filter, expression: "status <> 'test'"}
          - {kind: default, column: refund, value: 0}
          - {kind: cast, column: amount, type: "DECIMAL(18,2)"}
          - {kind: derive, name: net, expression: amount - refund}
          - {kind: rename, column: order_id, to: order_no}
          - {kind: drop, columns: [note]}

- topic: processors
  summary: A processor keeps states for each group of a source's rows. They merge exactly into any coarser grouping.
  terms:
    - {name: group_by, meaning: The columns that metrics can be grouped and filtered by.}
    - {name: time, meaning: "column, and grain (hour, day, week, month, quarter or year), the finest period kept."}
    - {name: states, meaning: "By name. Each has a type, a column, and optionally a filter."}
    - {name: count, meaning: "Rows; with a column, those where it is not NULL."}
    - {name: "sum, min, max, mean", meaning: Of a column.}
    - {name: variance, meaning: "Of the population, or with sample set to true, of a sample."}
    - {name: distinct, meaning: The exact number of different values.}
    - {name: quantile, meaning: "Exact and interpolated; quantile is from 0 to 1, by default 0.5."}
  rules:
    - Group by columns with few values, never by ids.
    - distinct and quantile keep each value of their column for each group, so they make a larger rollup.
    - Weeks do not merge into months. Keep days if both are wanted.
  examples:
    - op: set
      kind: processors
      value:
        id: sales_daily
        source: sample
        group_by: [region]
        time: {column: day, grain: day}
        states:
          revenue: {type: sum, column: amount}
          orders: {type: count}
          returns: {type: count, filter: "status = 'returned'"}
          large_order: {type: quantile, column: amount, quantile: 0.9}

- topic: metrics
  summary: A metric is an expression over aggregates of a source's rows, over a processor's states, or over other metrics.
  terms:
    - {name: source, meaning: "The source's id. The expression then holds aggregates, such as SUM(price * quantity)."}
    - {name: processor, meaning: "In place of source, a processor's id. The expression then names its states."}
    - {name: expression, meaning: "SQL. With neither source nor processor, it names other metrics of the ontology."}
    - {name: filter, meaning: A SQL condition on the rows that count.}
    - {name: time, meaning: "The date that periods mean, where that is not the source's."}
    - {name: over_time, meaning: "For a level such as a stock, which is never added up across dates: first, last, first_in_group or last_in_group."}
    - {name: per, meaning: "With over_time, the columns of the things that each have a first or last row of their own."}
    - {name: "label, synonyms", meaning: Other words for it.}
    - {name: format, meaning: "number, integer, percent or currency."}
    - {name: description, meaning: "What it means, and what it leaves out."}
    - {name: unit, meaning: "Such as EUR."}
  rules:
    - A source with retain set to aggregates, as a new draft's is, needs metrics with a processor.
    - A column of a table that the rows belong to is written table.column.
    - Write a ratio as one aggregate, state or metric over another, so that it is right at every grouping.
    - Dividing by zero gives NULL.
  examples:
    - {op: set, kind: metrics, value: {id: average_order, processor: sales_daily, expression: revenue / orders, unit: EUR}}
    - {op: set, kind: metrics, value: {id: return_rate, processor: sales_daily, expression: returns / orders, description: The share of orders that came back}}
    - {op: set, kind: metrics, value: {id: takings, source: sample, expression: SUM(amount), filter: "status = 'done'", synonyms: [sales], unit: EUR}}
    - {op: set, kind: metrics, value: {id: paid_orders, source: sample, expression: COUNT(*), filter: "status = 'done'"}}
    - {op: set, kind: metrics, value: {id: basket, expression: takings / paid_orders, label: Basket size}}
    - {op: set, kind: metrics, value: {id: last_day_orders, source: sample, expression: COUNT(*), over_time: last}}

- topic: dashboards
  summary: A dashboard has pages, and a page has tiles.
  terms:
    - {name: chart, meaning: "kpi, bar, line, area, pie or table."}
    - {name: width, meaning: "Its share of a row: quarter, third, half or full."}
    - {name: metric, meaning: The metric's id.}
    - {name: x, meaning: "A dimension, or the time column with a grain. One of a linked table is table.column."}
    - {name: series, meaning: A second dimension.}
    - {name: filters, meaning: "Each has field, op and value or values, as in metric_query."}
    - {name: top, meaning: Keeps that many of the largest values.}
    - {name: sql, meaning: "In place of metric and the keys that go with it, a SELECT, run under each reader's own rules."}
  rules:
    - Every chart of a metric but kpi and table needs x.
  examples:
    - op: set
      kind: dashboards
      value:
        id: sales
        title: Sales
        pages:
          - id: main
            tiles:
              - {id: average, title: Average order, chart: kpi, metric: average_order}
              - {id: by_region, title: By region, chart: bar, metric: average_order, x: region, top: 10}
              - {id: trend, title: Returns, chart: line, metric: return_rate, x: day, grain: month, filters: [{field: region, op: "!=", value: Online}]}
              - {id: statuses, title: Statuses, chart: table, sql: "SELECT status, COUNT(*) AS orders FROM sample GROUP BY status"}

- topic: ontologies
  summary: An ontology groups sources. Access is given by ontology, and a query reads one.
  terms:
    - {name: description, meaning: What it is about.}
    - {name: links, meaning: "Each has from and to, written table.column, and a cardinality (many_to_one, one_to_one, one_to_many or many_to_many)."}
    - {name: filters, meaning: "Named conditions. Each has id, source and expression, and optionally description and synonyms."}
    - {name: views, meaning: "Each has id and sql, and is queried like a table, under each reader's own rules."}
  rules:
    - Links that are not declared are guessed. A link to none stops the guess for its column, and links set to none stops all.
    - Setting an ontology replaces its links, filters and views. To change one filter or view, use the kind filters or views.
    - A draft cannot add a knowledge base or change its files.
  examples:
    - {op: set, kind: ontologies, value: {id: default, description: The shop's orders}}
    - {op: set, kind: filters, value: {id: big orders, source: sample, expression: amount > 1000}}
    - {op: set, kind: views, value: {id: returned, sql: "SELECT day, region, amount FROM sample WHERE status = 'returned'"}}
