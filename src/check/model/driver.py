# Calls the linked functions of a Python file. code.rs has the protocol, and value.rs the values.
import json
import os
import sys

job = json.loads(sys.stdin.buffer.read())
results = os.dup(1)
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def say(line: str) -> None:
    os.write(results, f"\n{job['mark']}{line}\n".encode())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:300]


def load(file: str, root: str) -> object:
    """From its text, since Python takes a cached file of the same size and second for current."""
    folder = top = os.path.dirname(file)
    while os.path.isfile(os.path.join(top, "__init__.py")) and top != os.path.dirname(top):
        top = os.path.dirname(top)
    sys.path[:1] = [top, root, os.path.join(root, "src")]
    sys.path.append(folder)
    with open(file, "rb") as source:
        text = source.read()
    # Without __init__.py, only a relative import shows that the folder is a package.
    if top == folder and b"from ." in text and folder.startswith(root):
        top = root
    package = folder[len(top):].strip("/").replace("/", ".")
    stem = os.path.splitext(os.path.basename(file))[0]
    module = type(sys)(package if stem == "__init__" else f"{package}.{stem}".lstrip("."))
    module.__file__, module.__package__ = file, package
    if package:
        __import__(package)
    sys.modules.setdefault(module.__name__, module)
    exec(compile(text, file, "exec", dont_inherit=True), module.__dict__)
    return module


def decode(shape: object, value: object) -> object:
    """JSON has no tuples."""
    if value is None or isinstance(shape, str):
        return value
    if "list" in shape:
        return [decode(shape["list"], item) for item in value]
    if "option" in shape:
        return decode(shape["option"], value)
    first, rest = shape["pair"]
    is_longer = isinstance(rest, dict) and "pair" in rest
    tail = decode(rest, value[1:]) if is_longer else (decode(rest, value[1]),)
    return (decode(first, value[0]), *tail)


def encode(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, (bool, str)):
        return json.dumps(value)
    if isinstance(value, int):
        return "%d" % value if abs(value) < 2**53 else '{"big":"%d"}' % value
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    return json.dumps({"other": repr(value)[:200]})


def answer(function: object, arguments: list) -> str:
    try:
        value = function(*arguments)
        if hasattr(value, "__await__"):
            value = __import__("asyncio").run(value)
        return encode(list(value) if hasattr(value, "__next__") else value)
    except BaseException as error:
        return json.dumps({"threw": describe(error)})


say("ready")
if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)
try:
    subject = load(job["subject"], job["root"])
except BaseException as error:
    say("unloadable " + json.dumps(describe(error)))
    os._exit(0)
say("loaded")
for wanted in job["functions"]:
    found = subject
    for part in wanted["name"].split("."):
        found = getattr(found, part, None)
    say("found" if callable(found) else "missing")
    for given in wanted["inputs"] if callable(found) else []:
        say("gives " + answer(found, list(map(decode, wanted["parameters"], given))))
# The code may have left threads running.
os._exit(0)
