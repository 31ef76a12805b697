"""From a query to an answer: encode, get candidates, re-rank."""
