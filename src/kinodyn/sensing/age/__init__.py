"""How old a live frame is, whatever clock its stamp is on, and which frames are too old to estimate.

A frame is *due* at the instant, on this computer's clock, at which a pipeline without any delay would have had it.
Its age is the time since then. `source.py` tells how long it waited in its source, `hop.py` how long it took from
one node to the next, and `limit.py` whether to drop it. All times are in s.
"""
