version: 1
metrics: []
