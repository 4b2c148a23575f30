"""Compiling a plain Python loop over NumPy arrays with LLVM. The machine code is cached.

A kernel takes arrays of integers, each as if flat, and returns an integer. It may use integer
variables (64 bits, signed), `len`, `.bit_count()`, `if`, `while`, `for ... in range`, `break`,
`continue` and the operators below. In a condition, `and` and `or` evaluate both sides. No index is
checked. A kernel also runs as it stands, which is the way to debug it.
"""

import ast
import ctypes
import inspect
import operator
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from boards.tools.cache import cached_value

Kernel = Callable[..., int]
# A value in LLVM's code. llvmlite does not give their types.
Code = Any

_INTEGER = ir.IntType(64)
_OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.LShift: "shl", ast.RShift: "ashr"},
    **{ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"},
}
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_compiling = threading.Lock()


def bound(kernel: Kernel, *arrays: NDArray[Any]) -> Callable[[], int]:
    """The compiled kernel, tied to these arrays. Change their contents between calls."""
    assert all(each.flags.c_contiguous for each in arrays)
    with _compiling:
        function, _ = _compiled(kernel, tuple(each.dtype for each in arrays))
    # A pointer from `data_as` keeps its array alive.
    pointers = [each.ctypes.data_as(ctypes.c_void_p) for each in arrays]
    return partial(function, *pointers, *(each.size for each in arrays))


@cache
def _compiled(kernel: Kernel, dtypes: Sequence[np.dtype[Any]]) -> tuple[Any, Any]:
    """The function, and the engine that must live as long."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    machine = binding.Target.from_default_triple().create_target_machine(*processor)
    key = _meaning(kernel), dtypes, machine.triple, processor, binding.llvm_version_info
    code = cached_value("kernel", key, partial(_machine_code, kernel, dtypes, machine))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    arguments = [ctypes.c_void_p] * len(dtypes) + [ctypes.c_int64] * len(dtypes)
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *arguments)
    return signature(engine.get_function_address("kernel")), engine


def _meaning(kernel: Kernel) -> object:
    """All that its translation depends on: its source, its constants and this file."""
    constants = [kernel.__globals__.get(name) for name in kernel.__code__.co_names]
    return inspect.getsource(kernel), constants, Path(__file__).read_bytes()


def _machine_code(kernel: Kernel, dtypes: Sequence[np.dtype[Any]], machine: Any) -> bytes:
    module = binding.parse_assembly(str(_Translator(kernel, dtypes).module))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


class _Translator:
    """From a kernel's syntax tree to LLVM. Each variable is a place on the stack."""

    def __init__(self, kernel: Kernel, dtypes: Sequence[np.dtype[Any]]):
        (tree,) = ast.parse(inspect.getsource(kernel)).body
        assert isinstance(tree, ast.FunctionDef)
        names = [each.arg for each in tree.args.args]
        pointers = [ir.IntType(8 * each.itemsize).as_pointer() for each in dtypes]
        self.module = ir.Module()
        signature = ir.FunctionType(_INTEGER, pointers + [_INTEGER] * len(names))
        function = ir.Function(self.module, signature, "kernel")
        self.arrays = dict(zip(names, function.args))
        self.lengths = dict(zip(names, function.args[len(names) :]))
        self.signed = {name for name, dtype in zip(names, dtypes) if dtype.kind == "i"}
        self.constants = kernel.__globals__
        self.code = ir.IRBuilder(function.append_basic_block())
        assigned = [
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        self.variables = {name: self.code.alloca(_INTEGER) for name in dict.fromkeys(assigned)}
        # For each loop around the statement: where `continue` and `break` lead.
        self.loops: list[tuple[ir.Block, ir.Block]] = []
        self.statements(tree.body)

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        code = self.code
        match node:
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Assign([target], value):
                self.store(target, self.value(value))
            case ast.AugAssign(target, sign, value):
                self.store(target, self.value(ast.BinOp(target, sign, value)))
            case ast.If(test, body, otherwise):
                with code.if_else(self.holds(test)) as branches:
                    for branch, nodes in zip(branches, (body, otherwise)):
                        with branch:
                            self.statements(nodes)
            case ast.While(test, body, []):
                self.loop(test, body, [])
            case ast.For(counter, ast.Call(ast.Name("range"), limits), body, []):
                first, stop, step = _range_arguments(limits)
                self.store(counter, self.value(first))
                test = ast.Compare(counter, [ast.Lt()], [stop])
                assert isinstance(counter, ast.Name)
                self.loop(test, body, [ast.AugAssign(counter, ast.Add(), step)])
            case ast.Continue():
                code.branch(self.loops[-1][0])
            case ast.Break():
                code.branch(self.loops[-1][1])
            case ast.Return(ast.expr() as value):
                code.ret(self.value(value))
            case _:
                raise SyntaxError(f"A kernel cannot have: {ast.unparse(node)}")

    def loop(self, test: ast.expr, body: Sequence[ast.stmt], step: Sequence[ast.stmt]) -> None:
        code = self.code
        testing, working, stepping, done = (code.append_basic_block() for _ in range(4))
        code.branch(testing)
        code.position_at_end(testing)
        code.cbranch(self.holds(test), working, done)
        self.loops.append((stepping, done))
        for block, nodes, following in ((working, body, stepping), (stepping, step, testing)):
            code.position_at_end(block)
            self.statements(nodes)
            if not code.block.is_terminated:
                code.branch(following)
        self.loops.pop()
        code.position_at_end(done)

    def holds(self, node: ast.expr) -> Code:
        if isinstance(node, ast.BoolOp):
            join = self.code.and_ if isinstance(node.op, ast.And) else self.code.or_
            return reduce(join, map(self.holds, node.values))
        if isinstance(node, ast.Compare):
            (sign,), (right,) = node.ops, node.comparators
            sides = self.value(node.left), self.value(right)
            return self.code.icmp_signed(_COMPARISONS[type(sign)], *sides)
        return self.code.icmp_signed("!=", self.value(node), _INTEGER(0))

    def value(self, node: ast.expr) -> Code:
        code = self.code
        match node:
            case ast.Constant(int(number)):
                return _INTEGER(int(number))
            case ast.Name(name) if name in self.variables:
                return code.load(self.variables[name])
            case ast.Name(name):
                return _INTEGER(operator.index(self.constants[name]))
            case ast.Subscript(ast.Name(name), index):
                widen = code.sext if name in self.signed else code.zext
                return widen(code.load(self.element(name, index)), _INTEGER)
            case ast.BinOp(left, sign, right):
                return getattr(code, _OPERATORS[type(sign)])(self.value(left), self.value(right))
            case ast.Call(ast.Name("len"), [ast.Name(name)]):
                return self.lengths[name]
            case ast.Call(ast.Attribute(word, "bit_count"), []):
                return code.ctpop(self.value(word))
        raise SyntaxError(f"A kernel cannot have: {ast.unparse(node)}")

    def store(self, target: ast.expr, value: Code) -> None:
        match target:
            case ast.Name(name):
                self.code.store(value, self.variables[name])
            case ast.Subscript(ast.Name(name), index):
                place = self.element(name, index)
                self.code.store(self.code.trunc(value, place.type.pointee), place)
            case _:
                raise SyntaxError(f"A kernel cannot assign to: {ast.unparse(target)}")

    def element(self, array: str, index: ast.expr) -> Code:
        return self.code.gep(self.arrays[array], [self.value(index)], inbounds=True)


def _range_arguments(given: Sequence[ast.expr]) -> Sequence[ast.expr]:
    """The first value, the end and the step, which must be above zero."""
    if len(given) == 1:
        given = [ast.Constant(0), *given]
    return [*given, ast.Constant(1)][:3]
