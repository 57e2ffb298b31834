"""The paper's RGCN in PyTorch Geometric, for `cargo xtask bench train`.

time DEVICE EPOCHS TRAIN TEST THREADS:BATCH...   one line of timings for each run
compare DATA OURS                                the largest relative difference from our logits and gradients
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from recipe import load
from torch_geometric.data import Batch, Data
from torch_geometric.nn import RGCNConv, global_mean_pool

WIDTH = 128


class Rgcn(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(RGCNConv(inputs, WIDTH, 2) for inputs in [2, WIDTH, WIDTH, WIDTH])
        self.classifier = torch.nn.Linear(WIDTH, 2)

    def forward(self, batch: Batch) -> torch.Tensor:
        h = batch.x
        for layer in self.layers:
            h = layer(h, batch.edge_index, batch.edge_type).relu()
        return self.classifier(global_mean_pool(h, batch.batch, batch.num_graphs))


def seconds(work: Callable[[], object], device: str) -> float:
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    wait()
    began = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - began


def collated(graphs: list[Data], size: int, device: str) -> list[Batch]:
    return [Batch.from_data_list(graphs[start : start + size]).to(device) for start in range(0, len(graphs), size)]


def timings(train: list[Batch], test: list[Batch], epochs: int, device: str) -> dict[str, Any]:
    model = Rgcn().to(device)
    adam = torch.optim.Adam(model.parameters(), lr=0.001, fused=True)

    def epoch() -> None:
        for batch in train:
            adam.zero_grad()
            torch.nn.functional.cross_entropy(model(batch), batch.y).backward()
            adam.step()

    def inference() -> None:
        with torch.inference_mode():
            for batch in test:
                model(batch)

    size = 8192 if device == "cuda" else 1024
    square = torch.rand(size, size, device=device)
    return {
        "epochs": [seconds(epoch, device) for _ in range(epochs)],
        "inference": statistics.median(seconds(inference, device) for _ in range(epochs - 1)),
        "peak_flops": 2 * size**3 / min(seconds(lambda: square @ square, device) for _ in range(10)),
    }


def time_runs(device: str, epochs: str, train_path: str, test_path: str, *runs: str) -> None:
    train, test = load(train_path), load(test_path) if device == "cpu" else []
    for run in runs:
        threads, size = map(int, run.split(":"))
        torch.set_num_threads(threads)
        print(json.dumps(timings(collated(train, size, device), collated(test, size, device), int(epochs), device)))


def matrix(stored: dict[str, Any]) -> torch.Tensor:
    return torch.tensor(stored["values"]).view(-1, stored["columns"])


def as_parameters(stored: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
    """Our layer has a state's own weights and each letter's side by side, above a row of biases."""
    *layers, classifier = map(matrix, stored)
    parameters = {"classifier.weight": classifier[:-1].T, "classifier.bias": classifier[-1]}
    for number, layer in enumerate(layers):
        root, *letters = layer[:-1].split(WIDTH, dim=1)
        own = {"root": root, "weight": torch.stack(letters), "bias": layer[-1, :WIDTH]}
        parameters |= {f"layers.{number}.{name}": value for name, value in own.items()}
    return parameters


def compare(data_path: str, ours_path: str) -> None:
    weights, logits, gradients = json.loads(Path(ours_path).read_text())
    model = Rgcn()
    model.load_state_dict(as_parameters(weights))
    batch = Batch.from_data_list(load(data_path)[: len(matrix(logits))])
    theirs = model(batch)
    torch.nn.functional.cross_entropy(theirs, batch.y).backward()
    pairs = [(theirs.detach(), matrix(logits))]
    pairs += [(model.get_parameter(name).grad, ours) for name, ours in as_parameters(gradients).items()]
    print(json.dumps(max(float((theirs - ours).abs().max() / theirs.abs().max()) for theirs, ours in pairs)))


if __name__ == "__main__":
    tasks: dict[str, Callable[..., None]] = {"time": time_runs, "compare": compare}
    tasks[sys.argv[1]](*sys.argv[2:])
