"""The CSV exports of OptiTrack Motive: markers, skeletons and force plates."""
