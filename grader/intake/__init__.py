"""Archives, encodings and notebooks to Submission."""
