version: 1
dashboards: []
