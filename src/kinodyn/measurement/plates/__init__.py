"""Force plates."""
