"""The reports folder, with its cache and its ledger."""
