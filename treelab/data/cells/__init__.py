"""What cells mean: numbers, dates, categories, or nothing."""
