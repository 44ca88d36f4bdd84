"""What other systems read and write: gradebooks, bundles, CI, Gradescope and CodeRunner."""
