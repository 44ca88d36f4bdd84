"""What students or a platform get: bundles and zips."""
