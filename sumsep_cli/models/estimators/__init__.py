"""The public estimators. They put together all that lies below them in `models`."""
