"""Statistics and spatial estimators that the engines share."""
