"""The check stage: finding what no body can do in a capture, and repairing or flagging it."""
