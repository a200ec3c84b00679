"""Python's loops and assignments as JavaScript."""

import ast
import builtins
from collections.abc import Callable

from lib3d.compiling.javascript.calls import call
from lib3d.compiling.javascript.expressions import Expressions
from lib3d.compiling.javascript.kinds import INT, Array, List, Tuple, Untranslatable, join
from lib3d.compiling.javascript.values import Value, literal, packed, single

RESULT = "return"  # A variable that no Python code can name.
Sequence = tuple[str, Callable[[Value], Value]]  # its length, and its item for each turn of a loop


class Body(Expressions):
    """Translates the statements of one function, from the file `file`."""

    file = ""

    def value(self, node: ast.expr) -> Value:
        if isinstance(node, ast.ListComp):
            return self.comprehension(node)
        return call(self, node) if isinstance(node, ast.Call) else super().value(node)

    def block(self, statements: list[ast.stmt], opening: str = "{") -> None:
        self.write(opening)
        for node in statements:
            try:
                self.write("{")  # So that its names are done with at its end.
                self.statement(node)
                self.write("}")
            except Untranslatable as error:
                raise Untranslatable(f'{error}\nFile "{self.file}", line {node.lineno}') from None
        self.write("}")

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(expression):
                self.value(expression)
            case ast.Assign(targets, expression):
                value = self.value(expression)
                is_plain = len(value.parts) == len(targets) == 1 and isinstance(
                    targets[0], ast.Name
                )
                value = value if is_plain else self.kept(value)
                for target in targets:
                    self.assign(target, value)
            case ast.AnnAssign(target, _, ast.expr() as expression):
                self.assign(target, self.kept(self.value(expression)))
            case ast.AugAssign(target, operator, expression):
                self.update(target, type(operator), expression)
            case ast.If(test, yes, no):
                self.block(yes, f"if ({self.test(test)}) {{")
                self.block(no, "else {")
            case ast.While(test, body, []):
                self.write("for (;;) {")
                self.block(body, f"if (!{self.test(test)}) break; {{")
                self.write("}")
            case ast.For(target, ast.Call(ast.Name("range"), [ast.Constant(3)]), body, []) if (
                not any(
                    isinstance(it, ast.Break | ast.Continue | ast.For)
                    for line in body
                    for it in ast.walk(line)
                )
            ):  # Red, green and blue, or x, y and z: a browser would not unroll it.
                for turn in "012":
                    self.assign(target, single(turn, INT))
                    self.block(body)
            case ast.For(target, sequence, body, []):
                self.open_loop(target, self.sequence(sequence))
                self.block(body)
                self.write("}")
            case ast.Break() | ast.Continue():
                self.write(f"{ast.unparse(node)};")
            case ast.Return(expression):
                self.bind(RESULT, self.value(expression or ast.Constant(None)))
                self.write(f"break {self.name};")
            case ast.Raise(ast.Call(ast.Name(error), [ast.Constant(str(message))])):
                self.write(f"fail({literal(error)}, {literal(message)});")
            case ast.Assert(test):
                self.write(f'if (!{self.test(test)}) fail("AssertionError", "");')
            case _:
                raise Untranslatable(f"it does not know this {type(node).__name__} statement")

    def bind(self, name: str, value: Value) -> None:
        self.variables[name] = join(self.variables.get(name), value.kind)
        self.copy(value, self.variable(name))

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name("_"):  # It takes anything, and is never read.
                pass
            case ast.Name(word):
                self.bind(self.own[word], value)
            case ast.Tuple(targets):
                if not isinstance(value.kind, Tuple):
                    self.write(f"unpack({value.length}, {len(targets)});")
                    value = packed(
                        self.item(value, single(str(n), INT)) for n in range(len(targets))
                    )
                if len(value.items) != len(targets):
                    raise Untranslatable(f"{value.kind} does not fit {len(targets)} names")
                for inner, item in zip(targets, value.items, strict=True):
                    self.assign(inner, item)
            case ast.Subscript():
                self.slot(target)[1](value)
            case _:
                raise Untranslatable(f"it cannot assign to {ast.unparse(target)}")

    def slot(self, target: ast.Subscript) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read and to write what `target` stands for, whose indices are worked out once."""
        container, index = self.value(target.value), target.slice
        if isinstance(container.kind, Array):
            view = self.view(container, self.indices(index))
            return lambda: self.read(view), lambda value: self.store(view, value)
        if not isinstance(container.kind, List):
            raise Untranslatable(f"it cannot change {container.kind}")
        if isinstance(index, ast.Slice):
            ends = ", ".join(map(self.atom, self.ends(index)))
            template, place = f"replace({container.code}, {ends}, {{}});", container
        else:
            place = single(self.atom(self.place(self.value(index), container.length)), INT)
            template = f"{container.code}[{place.code}] = {{}};"

        def store(value: Value) -> None:
            join(container.kind, value.kind if place is container else List(value.kind))
            self.write(template.format(value.code))

        return lambda: self.item(container, place), store

    def update(self, target: ast.expr, sign: type, change: ast.expr) -> None:
        """`target += change`, and the like."""
        if isinstance(target, ast.Subscript):
            read, store = self.slot(target)
        else:
            read, store = lambda: self.value(target), lambda value: self.assign(target, value)
        old, value = read(), self.value(change)
        if not isinstance(old.kind, List):
            store(self.kept(self.operation(old, sign, value)))
        elif sign is ast.Add and isinstance(value.kind, List):
            old.kind.item = join(old.kind.item, value.kind.item)
            self.write(f"extend({old.code}, {value.code});")
        else:
            raise Untranslatable("it can change a list in place only by adding a list")

    def open_loop(self, target: ast.expr, sequence: Sequence) -> None:
        (length, item_at), turn = sequence, self.new("0")
        self.write(f"for (; {turn} < {length}; {turn}++) {{")
        self.assign(target, item_at(single(turn, INT)))

    def sequence(self, node: ast.expr) -> Sequence:
        """What a loop runs over."""
        is_call = isinstance(node, ast.Call) and not node.keywords
        match (self.constant(node.func), node.args) if is_call else None:  # type: ignore[attr-defined]
            case builtins.range, [_, *_] as given:
                ends = self.kept(packed(map(self.number, given)))
                start, stop, step = [*["0"] * (len(given) == 1), *ends.parts, "1"][:3]
                is_plain = step == "1" and {*ends.kind.items} == {INT}
                count = self.new(
                    f"{stop} - {start}" if is_plain else f"turns({start}, {stop}, {step})"
                )
                stride = "" if is_plain else f" * {step}"
                return count, lambda turn: single(f"({start} + {turn.code}{stride})", INT)
            case builtins.enumerate, [inner]:
                length, item_at = self.sequence(inner)
                return length, lambda turn: packed([turn, item_at(turn)])
            case builtins.zip, [_, *_] as inners:
                lengths, getters = zip(*map(self.sequence, inners), strict=True)
                shortest = f"Math.min({', '.join(lengths)})"
                return shortest, lambda turn: packed(getter(turn) for getter in getters)
        whole = self.kept(self.value(node))
        return whole.length, lambda turn: self.item(whole, turn)

    def comprehension(self, node: ast.ListComp) -> Value:
        made, outer = self.new("[]"), self.own
        for loop in node.generators:
            sequence = self.sequence(loop.iter)
            words = (part.id for part in ast.walk(loop.target) if isinstance(part, ast.Name))
            self.own = self.own | {
                word: f"{word}$at{node.lineno}_{node.col_offset}" for word in words
            }
            self.open_loop(loop.target, sequence)
            for test in loop.ifs:
                self.write(f"if (!{self.test(test)}) continue;")
        item, self.own = self.value(node.elt), outer
        self.write(f"append({made}, {item.code}); {'}' * len(node.generators)}")
        return single(made, List(item.kind))
