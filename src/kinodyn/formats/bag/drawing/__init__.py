"""The messages from which RViz and Foxglove draw the person, the forces and the scene.

They are built for a bag. A node publishes them serialised, which costs it far less than rclpy's classes would.
"""
