"""The CPU time of `auto` on 8,000 generated pairs x 500, over that of another version.

python -m benchmarks.auto OTHER/src
"""

import sys

from benchmarks.harness import cpu, over_peer

TIMED = """
import sys, time, warnings, numpy as np, hubless
warnings.simplefilter("ignore")
rng, scales = np.random.default_rng(0), np.arange(5, 505, dtype=np.float32) ** -0.5
hidden, noise = rng.standard_normal((10_000, 500), np.float32), float(sys.argv[1])
x, y = ((hidden + noise * rng.standard_normal(hidden.shape, np.float32)) * scales for _ in "xy")
if sys.argv[2] == "rotated":
    x = x @ np.linalg.qr(rng.normal(size=(500, 500)))[0].astype(np.float32)
hubless.Matcher("procrustes+csls").fit(x[:999], y[:999]).top_k(x, y)  # compiles
started = time.process_time()
hubless.Matcher().fit(x[:8000], y[:8000], x, y)
print(time.process_time() - started)
"""

if __name__ == "__main__":
    print(cpu())
    print("saturated, in two spaces:", over_peer(sys.argv[1], TIMED, "1", "rotated"), flush=True)
    print("noisy, in one space:", over_peer(sys.argv[1], TIMED, "2", "plain"))
