"""Whole tasks that run or fit something and then report on it."""
