"""Searches, families and natural poses."""
