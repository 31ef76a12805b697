"""The neural networks: fetching their weights, converting them to ONNX graphs, and running them."""
