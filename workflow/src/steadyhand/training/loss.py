"""A loss written in torch, differentiated by autograd once and replayed in NumPy.

On a batch this small, autograd's bookkeeping costs several times the arithmetic of the network.
So the first call records the operations of the loss and of its gradient, with their buffers, and
later calls repeat them in place. A loss that uses an operation not listed here simply goes through
autograd every time.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

_ELEMENTWISE: dict[str, np.ufunc] = {
    "abs": np.abs,
    "add": np.add,
    "div": np.divide,
    "mul": np.multiply,
    "neg": np.negative,
    "pow": np.power,
    "sgn": np.sign,
    "sqrt": np.sqrt,
    "sub": np.subtract,
}


class Loss:
    """Wraps `function(outputs, *others, **settings)`, which gives one loss for each member.

    As with any traced function, its result must depend on its tensors alone: pass a weight that
    changes during training as an array.
    """

    def __init__(self, function: Callable[..., torch.Tensor], **settings: Any) -> None:
        self._function = partial(function, **settings)
        self._shapes: list[tuple[int, ...]] = []

    def __call__(self, *arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The losses, and their gradient in the first array, which the next call may overwrite."""
        if (shapes := [array.shape for array in arrays]) != self._shapes:
            self._inputs = [np.array(array, np.float32, order="C") for array in arrays]
            with _Recorder() as self._recording:
                self._results = self._autograd()
            self._shapes = shapes
        for buffer, array in zip(self._inputs, arrays, strict=True):
            buffer[...] = array
        if self._recording.complete:
            for operation in self._recording.operations:
                operation()
        else:
            self._results = self._autograd()
        losses, slopes = self._results
        return losses.copy(), slopes

    def _autograd(self) -> tuple[np.ndarray, np.ndarray]:
        with torch.inference_mode(False), torch.enable_grad():
            outputs, *others = map(torch.from_numpy, self._inputs)
            losses = self._function(outputs.requires_grad_(), *others)
            (slopes,) = torch.autograd.grad(losses.sum(), outputs)
            return losses.detach().numpy(), slopes.numpy()


class _Recorder(TorchDispatchMode):
    """Turns each operation that torch runs into NumPy calls on the same memory."""

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Callable[[], Any]] = []
        self.complete = True
        self._constants: dict[int, torch.Tensor] = {}  # Held, so that no address is reused.

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise torch spends seconds importing its compiler.

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        tensors = [each for each in args if isinstance(each, torch.Tensor)]
        if func.is_view:
            return result
        known = name in _ELEMENTWISE or name in ("sum", "mean", "ones_like")
        if not known or (kwargs and name != "ones_like") or result.dtype != torch.float32:
            self.complete = False
        elif name == "ones_like" or all(_address(each) in self._constants for each in tensors):
            self._constants[_address(result)] = result
        else:
            arrays = [a.detach().numpy() if isinstance(a, torch.Tensor) else a for a in args]
            self.operations += _translate(name, arrays, result.detach().numpy())
        return result


def _address(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _translate(name: str, arguments: list[Any], out: np.ndarray) -> list[Callable[[], Any]]:
    if name in _ELEMENTWISE:
        operands = [np.asarray(each, np.float32) for each in arguments]
        return [partial(_ELEMENTWISE[name], *operands, out)]
    values, axes, keep = arguments + [None, False][len(arguments) - 1 :]
    add = partial(np.add.reduce, values, tuple(axes) if axes else None, None, out, keep)
    count = np.array(values.size / out.size, np.float32)
    return [add] if name == "sum" else [add, partial(np.divide, out, count, out)]
