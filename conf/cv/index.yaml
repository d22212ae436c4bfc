scheme: index
