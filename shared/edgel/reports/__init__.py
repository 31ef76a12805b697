"""Answers as files to keep: CSV tables and self-contained HTML pages."""
