"""Text, tables, literals, records and Python source, read and written without running anything."""
