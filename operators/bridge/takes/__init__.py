"""Opening a take and writing an edit, with its original and its record."""
