"""The network as one streaming step in ONNX, with int8 matrix products.

The graph is written by hand: traced and quantised by tools, it copies its state several times
over, and has to be optimised again whenever it is opened.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from decoder.acoustic.log_mel import BANDS
from decoder.acoustic.neural import CHUNK_FRAMES, STEP_FRAMES, STEP_MELS

from .network import ATTENTION_WIDTH, MEMORY_FRAMES, TAP_STEP, Block, Encoder, Head

# Without VNNI, x86 adds two uint8 x int8 products in 16 bits: 2 x 255 x 64 is the most that fits.
WEIGHT_LIMIT = 64
_CONTRIB = "com.microsoft"


class Graph:
    """An ONNX graph under construction. Values are known by their names."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs = [
            helper.make_tensor_value_info("mels", TensorProto.FLOAT, [STEP_MELS, BANDS]),
            helper.make_tensor_value_info("position", TensorProto.INT64, []),
        ]
        self._news: list[str] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, x: str, weight: Tensor, bias: Tensor) -> str:
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_LIMIT
        rounded = (weight.T / scales).round().to(torch.int8)
        return self.op("DynamicQuantizeMatMul", x, rounded, scales, "", bias, domain=_CONTRIB)

    def norm(self, x: str, weight: Tensor, bias: Tensor) -> str:
        return self.op("LayerNormalization", x, weight, bias)

    def split(self, x: str, sizes: Sequence[int], axis: int = 0) -> list[str]:
        name = self.op("Split", x, sizes, axis=axis)
        outputs = self._nodes[-1].output
        outputs.extend(f"{name}.{index}" for index in range(1, len(sizes)))
        return list(outputs)

    def ring(self, x: str, shape: Sequence[int]) -> str:
        """A memory of the last frames of `x`, which lie along axis 1, in no fixed order."""
        name = f"ring{len(self._news)}"
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        self._news.append(x)
        return name

    def triples(self, x: str, starts: np.ndarray, reach: int = 1) -> str:
        """Lay three rows side by side from each start, so that a product is a convolution."""
        rows = self.op("Gather", x, starts[:, None] + reach * np.arange(3))
        return self.op("Reshape", rows, [len(starts), -1])

    def serialised(self, result: str, kind: int) -> bytes:
        outputs = [helper.make_tensor_value_info(result, kind, None)]
        outputs += [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in self._news
        ]
        graph = helper.make_graph(self._nodes, "step", self._inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def export_encoder(encoder: Encoder) -> bytes:
    """A step whose result is the head's input. `encoder` must have just been calibrated."""
    graph = Graph()
    return graph.serialised(_encode(graph, encoder), TensorProto.INT8)


def export_model(encoder: Encoder, head: Head) -> bytes:
    """A step whose result is the chunk's log-posteriors."""
    graph = Graph()

    def linear(x: str, layer: nn.Linear) -> str:
        return graph.linear(x, layer.weight, layer.bias)

    x = linear(graph.op("DequantizeLinear", _encode(graph, encoder), TAP_STEP), head.entry)
    for block in head.blocks:
        assert isinstance(block, Block)
        now = graph.norm(x, block.norm.weight, block.norm.bias)
        edge = [1, block.reach, head.entry.out_features]
        past = graph.op("Squeeze", graph.ring(graph.op("Unsqueeze", now, [0]), edge), [0])
        frames = graph.op("Concat", past, now, np.zeros(edge[1:]), axis=0)
        hidden = linear(graph.triples(frames, np.arange(STEP_FRAMES), block.reach), block.widen)
        x = graph.op("Add", x, linear(graph.op("Relu", hidden), block.narrow))
    x = graph.norm(graph.op("Slice", x, [0], [CHUNK_FRAMES], [0]), head.norm.weight, head.norm.bias)
    logits = graph.op("Gemm", x, head.exit.weight, head.exit.bias, transB=1)
    return graph.serialised(graph.op("LogSoftmax", logits), TensorProto.FLOAT)


def _encode(graph: Graph, encoder: Encoder) -> str:
    x = "mels"
    for name, starts in ("conv1", np.arange(STEP_MELS - 2)), ("conv2", 2 * np.arange(STEP_FRAMES)):
        weight, bias = encoder.parameters(name)
        rows, weight = graph.triples(x, starts), weight.mT.flatten(1)
        x = graph.op("Gelu", graph.linear(rows, weight, bias))
    positions = graph.op("Add", "position", np.arange(STEP_FRAMES))
    table = encoder.weights["embed_positions.weight"].half()
    x = graph.op("Add", x, graph.op("Cast", graph.op("Gather", table, positions), to=1))
    exists = graph.ring(graph.op("Identity", np.ones((1, STEP_FRAMES))), [1, MEMORY_FRAMES])
    mask = graph.op(
        "Pad", graph.op("Mul", graph.op("Sub", exists, 1.0), 1e4), [0, 0, 0, STEP_FRAMES]
    )
    taps = []
    for layer in range(max(encoder.taps)):
        name = f"layers.{layer}"
        x = graph.op("Add", x, _attend(graph, encoder, name, x, mask))
        hidden = _normed_linear(graph, encoder, x, f"{name}.final_layer_norm", [f"{name}.fc1"])
        x = graph.op("Add", x, _linear(graph, encoder, graph.op("Gelu", hidden), f"{name}.fc2"))
        if layer + 1 in encoder.taps:
            taps.append(graph.norm(x, *encoder.parameters(f"taps.{layer + 1}")))
    return graph.op("QuantizeLinear", graph.op("Concat", *taps, axis=1), TAP_STEP, np.int8(0))


def _attend(graph: Graph, encoder: Encoder, layer: str, x: str, mask: str) -> str:
    heads = encoder.width // ATTENTION_WIDTH
    names = [f"{layer}.self_attn.{role}_proj" for role in "qkv"]
    parts = _normed_linear(graph, encoder, x, f"{layer}.self_attn_layer_norm", names)
    parts = graph.op("Reshape", parts, [STEP_FRAMES, -1, ATTENTION_WIDTH])
    parts = graph.op("Transpose", parts, perm=[1, 0, 2])
    query, key, value = graph.split(parts, [heads] * 3)
    memory = [heads, MEMORY_FRAMES, ATTENTION_WIDTH]
    scale = ATTENTION_WIDTH**-0.5
    scores = [
        graph.op("FusedMatMul", query, keys, transB=1, alpha=scale, domain=_CONTRIB)
        for keys in (graph.ring(key, memory), key)
    ]
    shares = graph.op("Softmax", graph.op("Add", graph.op("Concat", *scores, axis=2), mask))
    past, now = graph.split(shares, [MEMORY_FRAMES, STEP_FRAMES], axis=2)
    past, now = graph.op("MatMul", past, graph.ring(value, memory)), graph.op("MatMul", now, value)
    mixed = graph.op("Add", past, now)
    mixed = graph.op("Reshape", graph.op("Transpose", mixed, perm=[1, 0, 2]), [STEP_FRAMES, -1])
    return _linear(graph, encoder, mixed, f"{layer}.self_attn.out_proj")


def _balance(inputs: Tensor, weight: Tensor) -> Tensor:
    """Factors that move part of each input channel's range into the weights (SmoothQuant).

    All of an input's channels share one int8 scale, and Whisper has a few huge ones.
    """
    ranges = inputs.flatten(0, 1).abs().amax(dim=0)
    ranges = ranges.clamp(min=ranges.median() / 2)
    sizes = weight.abs().amax(dim=0)
    return (ranges / sizes.clamp(min=sizes.median() / 2)).sqrt()


def _linear(graph: Graph, encoder: Encoder, x: str, name: str) -> str:
    weight, bias = encoder.parameters(name)
    factors = _balance(encoder.seen[name], weight)
    return graph.linear(graph.op("Mul", x, 1 / factors), weight * factors, bias)


def _normed_linear(graph: Graph, encoder: Encoder, x: str, norm: str, names: list[str]) -> str:
    """A layer norm and the linear layers that read it. The norm also centres and balances."""
    weights, biases = zip(*map(encoder.parameters, names), strict=True)
    weight, bias = torch.cat(weights), torch.cat(biases)
    mean = encoder.seen[names[0]].mean(dim=(0, 1))
    factors = _balance(encoder.seen[names[0]] - mean, weight)
    gain, shift = encoder.parameters(norm)
    x = graph.norm(x, gain / factors, (shift - mean) / factors)
    return graph.linear(x, weight * factors, bias + weight @ mean)
