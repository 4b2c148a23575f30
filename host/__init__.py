"""The Checker."""
