"""How long a short request takes alone, and while classmates' long ones run on the same large model.

python -m benchmarks.queueing
"""

import statistics
import time

import torch

import attention_lab as lab
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.explore import one_head

MODEL, LONG_REQUESTS, SHORT_REQUESTS = "distilbert/distilgpt2", 3, 12


def short_times(host: Host, word: str) -> list[float]:
    times = []
    for number in range(SHORT_REQUESTS):
        began = time.perf_counter()
        assert "data" in host.answer(one_head, {"model": "gpt", "kind": "decoder", "text": f"{number} {word} sat on"})
        times.append(time.perf_counter() - began)
        time.sleep(0.3)
    return times


def main() -> None:
    torch.set_num_threads(1)
    host = Host({"gpt": lab.load(MODEL, "cpu")})
    short_times(host, "owls")
    alone = short_times(host, "cats")
    story = {"model": "gpt", "kind": "decoder", "writing": {"new_tokens": 50}}
    began = time.perf_counter()
    long = [host.submit(one_head, story | {"text": f"{number} and" * 220}) for number in range(LONG_REQUESTS)]
    beside = short_times(host, "dogs")
    assert all("data" in each.result() for each in long)
    print(f"{LONG_REQUESTS} long requests took {time.perf_counter() - began:.1f} s in all.")
    for name, times in (("alone", alone), ("beside them", beside)):
        print(f"A short one, {name}: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


if __name__ == "__main__":
    main()
