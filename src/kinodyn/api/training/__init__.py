"""What training and cross-validation share. Their functions import torch only when they are called."""
