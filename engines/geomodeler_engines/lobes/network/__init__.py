"""A generative adversarial network of lobe models, and semantic inpainting with it."""

import sys

# torch's first optimizer imports triton, which crashes a process in which Mesa has drawn. Nothing here needs it.
sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
