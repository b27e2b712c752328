"""What runs inside the container. It shares nothing with the host side but `runner.wire`."""
