"""CSV files and worksheets. A worksheet is first turned into CSV, so that both are read alike."""
