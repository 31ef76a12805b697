"""The life of a job of any kind: plan, batches, finish; cancel and resume."""
