"""Filtering, denoising and reducing keys."""
