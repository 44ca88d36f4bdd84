"""The bundle: what students get, to check their own work without the staff's files."""
