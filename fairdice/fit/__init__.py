"""Searches driven by counts: fair length, face tuning, calibration."""
