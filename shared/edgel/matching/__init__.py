"""Comparing two pictures: aligning their thumbnails, and checking their files at full size."""
