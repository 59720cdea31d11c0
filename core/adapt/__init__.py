"""Fitting motion to another body: recognition, pose matching and retargeting."""
