"""The rules that tell, from a posture and a scene, which sites touch what."""
