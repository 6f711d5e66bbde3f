version: 1
processors: []
