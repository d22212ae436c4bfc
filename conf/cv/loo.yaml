scheme: loo
