"""The stream format, samplers and distributions of docs/reference, sharing no code with the C++.

It shows that those pages are enough to rewrite every session result, and it makes the vectors.
It takes valid requests only. `rpcs.call` is the way in.
"""
