"""Write the networks as ONNX graphs with 8-bit weights, from ONNX Runtime's fused operators."""

from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from chatvane_analytics.sentiment.opinion import HEADS, OUTPUTS
from training.careful import Careful
from training.quick import Quick

_RUNTIME = "com.microsoft"
_FUSED = ("DynamicQuantizeMatMul", "MultiHeadAttention", "FastGelu")
# Without VNNI, x86 adds two products of an activation (to 255) and a weight in 16 bits, which
# saturates unless weights stay within 7 bits.
_LARGEST_WEIGHT = 63
# More than the tokens that a message is cut to.
_POSITIONS = 128


class _Graph:
    """Collects nodes. Every method returns the name of its result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        return self.nodes(1, operator, *inputs, **attributes)[0]

    def nodes(self, results: int, operator: str, *inputs: str | Tensor, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"n{len(self._nodes)}.{result}" for result in range(results)]
        domain = _RUNTIME if operator in _FUSED else None
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def embed(self, table: Tensor) -> str:
        steps, scales = _quantise(table, 127)
        rows = self.node("Cast", self.node("Gather", steps, "tokens"), to=TensorProto.FLOAT)
        return self.node("Mul", rows, self.node("Gather", scales[:, None], "tokens"))

    def linear(self, states: str, *layers: nn.Linear) -> str:
        """Apply layers side by side, in 8 bits."""
        steps, scales = _quantise(torch.cat([layer.weight for layer in layers]), _LARGEST_WEIGHT)
        bias = torch.cat([layer.bias for layer in layers])
        return self.node("DynamicQuantizeMatMul", states, steps.T, scales, "", bias)

    def save(self, features: str, heads: nn.Linear, path: Path) -> None:
        logits = self.node("Gemm", features, heads.weight, heads.bias, transB=1)
        sizes = torch.tensor([head.stop - head.start for head in HEADS])
        by_head = [
            self.node("Softmax", part) for part in self.nodes(len(HEADS), "Split", logits, sizes, axis=1)
        ]
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Concat", by_head, ["probabilities"], axis=1)],
            path.stem,
            [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "length"])],
            [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [1, OUTPUTS])],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)

    def _constant(self, value: Tensor) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name


def export_quick(network: Quick, path: Path) -> None:
    """Write the graph of `Quick.forward`."""
    graph = _Graph()

    def windows(states: str) -> str:
        shifts = ([0, 1, 0, 0, -1, 0], [0, -1, 0, 0, 1, 0])
        before, after = (graph.node("Pad", states, torch.tensor(shift)) for shift in shifts)
        return graph.node("Concat", before, states, after, axis=2)

    phrases = graph.node(
        "Relu", graph.linear(windows(graph.embed(network.embedding.weight)), network.phrases)
    )
    gist = graph.linear(graph.node("ReduceMax", phrases, axes=[1]), network.context)
    clauses = graph.node("Add", graph.linear(windows(phrases), network.clauses), gist)
    clauses = graph.node("Add", graph.node("Relu", clauses), phrases)
    pools = [graph.node(pool, clauses, axes=[1], keepdims=0) for pool in ("ReduceMax", "ReduceMean")]
    hidden = graph.linear(graph.node("Concat", *pools, axis=1), network.hidden)
    graph.save(graph.node("Relu", hidden), network.heads, path)


def export_careful(network: Careful, path: Path) -> None:
    """Write the graph of `Careful.forward`."""
    graph = _Graph()
    config, embeddings = network.bert.config, network.bert.embeddings

    def add_and_norm(states: str, skip: str, norm: nn.LayerNorm) -> str:
        # After an Add, the runtime would fuse these into SkipLayerNormalization, six times as slow.
        total = graph.node("Sum", states, skip)
        return graph.node("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    places = embeddings.position_embeddings.weight[:_POSITIONS] + embeddings.token_type_embeddings.weight[0]
    length = graph.node("Shape", "tokens", start=1)
    positions = graph.node("Slice", places[None], torch.tensor([0]), length, torch.tensor([1]))
    states = add_and_norm(graph.embed(embeddings.word_embeddings.weight), positions, embeddings.LayerNorm)
    for layer in network.bert.encoder.layer:
        reads, writes = layer.attention.self, layer.attention.output
        parts = graph.nodes(3, "Split", graph.linear(states, reads.query, reads.key, reads.value), axis=2)
        attended = graph.node("MultiHeadAttention", *parts, num_heads=config.num_attention_heads)
        states = add_and_norm(graph.linear(attended, writes.dense), states, writes.LayerNorm)
        wide = graph.node("FastGelu", graph.linear(states, layer.intermediate.dense))
        states = add_and_norm(graph.linear(wide, layer.output.dense), states, layer.output.LayerNorm)
    graph.save(graph.node("ReduceMean", states, axes=[1], keepdims=0), network.heads, path)


def _quantise(weights: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Return whole numbers up to `largest`, and the scale of each row."""
    scales = weights.abs().amax(1).clamp(min=1e-8) / largest
    return (weights / scales[:, None]).round().to(torch.int8), scales
