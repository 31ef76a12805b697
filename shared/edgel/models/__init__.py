"""The DINOv2 network: fetching its weights, turning them into an ONNX graph, and running it."""
