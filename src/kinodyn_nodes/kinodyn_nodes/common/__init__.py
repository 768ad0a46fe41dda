"""What the nodes are built from: base classes, topics, and conversions between messages and the library."""
