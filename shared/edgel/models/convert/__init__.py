"""From safetensors files to ONNX graphs with int8 weights, without PyTorch."""
