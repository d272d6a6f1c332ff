"""One exported object as an API definition."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import griffe

from refserver.convert.added.python import docstrings, rst, signatures
from refserver.convert.added.python.modules import Modules
from refserver.convert.added.python.wrappers import full_docstring, wrapped
from refserver.convert.api.definition import Definition, Member
from refserver.model import Kind

_DEPRECATED = re.compile(r"""[\w.]*\b_?deprecated\b(?:\((['"])(.*?)\1[,)])?""")


@dataclass(frozen=True)
class Describer:
    modules: Modules
    # Section names by the path of the definition, and by any spelling that users write
    names: Mapping[str, str]
    spellings: Mapping[str, str]

    def definition(self, target: griffe.Object, name: str, *, is_method: bool) -> Definition:
        doc = self._docstring(target)
        kind: Kind = "module"
        signature, see_also = "", ""
        fields = doc.attributes
        values: list[Member] = []
        if isinstance(target, griffe.Function):
            bound = not is_method and "classmethod" in target.labels
            kind, signature = "function", signatures.function_signature(target, name, bound=bound)
        elif isinstance(target, griffe.Class):
            constructor = self._constructor(target)
            signature = signatures.class_signature(target, name, constructor)
            doc = _merged(doc, self._docstring(constructor)) if constructor else doc
            fields, values = self._members(target, doc.attributes)
            kind = "enum" if values else "class"
            see_also = self._links("Inherits from", *self.modules.lineage(target)[1:])
        elif not target.is_module:
            kind, signature = "variable", signatures.declaration(target, name)
            if inner := wrapped(self.modules, target):
                doc = _merged(doc, self._docstring(inner))
                call = self.modules.member(inner, "__call__") if inner.is_class else inner
                doc = _merged(doc, self._docstring(call)) if call and call is not inner else doc
                if isinstance(call, griffe.Function):
                    signature += f"\n# calls\n{signatures.function_signature(call, call.name)}"
                see_also = self._links("Wraps", inner)
        return Definition(
            name=self.names[target.path],
            kind=kind,
            parent="",
            language="python",
            source_url="",
            signature=signature,
            brief=doc.brief,
            deprecation=_deprecation(target),
            parameters=doc.parameters,
            returns=doc.returns,
            description=doc.description,
            fields=fields,
            enumerators=values,
            see_also=see_also,
        )

    def _constructor(self, owner: griffe.Class) -> griffe.Object | None:
        """A dataclass makes its own from its fields, so a base's would be the wrong one."""
        for each in self.modules.lineage(owner):
            if "__init__" in each.members:
                return self.modules.member(each, "__init__")
            if any("dataclass" in str(decorator.value) for decorator in each.decorators):
                break
        return None

    def _members(
        self, owner: griffe.Class, described: list[Member]
    ) -> tuple[list[Member], list[Member]]:
        """Fields and properties, a base's first as in a dataclass, and an enum's values."""
        lineage = self.modules.lineage(owner)
        is_enum = any(re.search(r"(Enum|Flag)$", str(b)) for each in lineage for b in each.bases)
        only_described = {each.name: each for each in described}
        fields, values = [], []
        for name in dict.fromkeys(name for each in reversed(lineage) for name in each.members):
            found = None if name.startswith("_") else self.modules.member(owner, name)
            if not isinstance(found, griffe.Attribute):
                continue
            doc = self._docstring(found)
            listed = only_described.pop(name, Member(name)).text
            texts = (doc.brief, doc.description, doc.returns if not doc.brief else "")
            text = "\n\n".join(filter(None, texts)) or listed
            if is_enum and "class-attribute" in found.labels:
                values.append(Member(name, text, f"`{signatures.value_of(found)}`"))
            else:
                fields.append(Member(name, text, signatures.declaration(found, name)))
        return [*fields, *only_described.values()], values

    def _links(self, relation: str, *targets: griffe.Object) -> str:
        names = [self.names[target.path] for target in targets if target.path in self.names]
        links = ", ".join(f"[`{name}`](section:{name})" for name in names)
        return f"{relation} {links}." if links else ""

    def _docstring(self, target: griffe.Object) -> docstrings.Docstring:
        overloads: list[griffe.Function] = []
        annotated = set()
        if isinstance(target, griffe.Function):
            overloads = target.overloads or []
            annotated = {each.name for each in target.parameters if each.annotation}
            annotated |= {"return"} if target.returns else set()
        texts = dict.fromkeys(full_docstring(self.modules, each) for each in (target, *overloads))
        text = "\n\n".join(filter(None, texts)).encode("utf-8", "replace").decode()
        return docstrings.parse(text, self._resolver(target), annotated)

    def _resolver(self, target: griffe.Object) -> rst.Resolve:
        def resolve(name: str) -> str:
            scope = target if target.is_class or target.is_module else target.parent
            found = self.modules.find(scope, name) if scope else None
            section = self.names.get(found.path) if found else self.spellings.get(name)
            return f"section:{section}" if section else ""

        return resolve


def _merged(own: docstrings.Docstring, more: docstrings.Docstring) -> docstrings.Docstring:
    named = {each.name for each in more.parameters}
    texts = (own.description, more.brief if own.brief else "", more.description)
    return replace(
        own,
        brief=own.brief or more.brief,
        description="\n\n".join(filter(None, texts)),
        returns=own.returns or more.returns,
        parameters=[each for each in own.parameters if each.name not in named] + more.parameters,
    )


def _deprecation(target: griffe.Object) -> str | None:
    """The message of `@deprecated(...)`, or of `name = deprecated(...)(function)`."""
    written = [str(decorator.value) for decorator in getattr(target, "decorators", [])]
    for each in [*written, signatures.value_of(target)]:
        if found := _DEPRECATED.match(each):
            return found[2] or ""
    return None
