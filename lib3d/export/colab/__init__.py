"""Notebooks for Google Colab, and the wheel that they install."""
