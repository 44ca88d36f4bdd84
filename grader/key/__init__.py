"""Generated inputs and the reference's runs."""
