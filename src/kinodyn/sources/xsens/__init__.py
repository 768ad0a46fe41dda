"""The network stream of an Xsens suit."""
