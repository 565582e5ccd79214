import ast
import inspect

from linreg_spec.laws import CHAPTERS


def test_no_chapter_reads_a_reply_a_log_or_a_binding():
    trees = [ast.parse(inspect.getsource(chapter)) for chapter in CHAPTERS]
    nodes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    of_numpy = [node for node in nodes if getattr(node.value, "id", "") == "np"]
    read = {node.attr for node in nodes if node not in of_numpy}
    assert not read & {"reply", "log", "caller", "subject"}
