"""The larger Java projects on which the solver's properties are tested."""

import random
import shutil

from lessmore_benchmark.corpora import locate_corpus
from lessmore_benchmark.tasks import load_suites
from tests.engine_support import write_files
from tests.support.generated_programs.generator import GeneratedProgram
from tests.support.paths import FIXTURES_DIRECTORY

_NODE_CLASS_COUNT = 40
_HUB_FIELD_COUNT = 24


def copy_jsoup(directory):
    """Downloads the benchmark's pinned copy, unless it is cached."""
    corpus_directory = locate_corpus("jsoup", load_suites(["extended"]).corpora["jsoup"])
    return shutil.copytree(corpus_directory, directory, dirs_exist_ok=True)


def write_generated_programs(directory, seeds):
    """Writes one package per seed, and returns the programs."""
    programs = [GeneratedProgram(seed) for seed in seeds]
    write_files(directory, {f"{program.package}/Main.java": program.render() for program in programs})
    return programs


def write_tightly_coupled_project(directory):
    """Classes that refer to each other and to one hub, and call each other through a megamorphic interface.

    The package `probe` has marked lines, and no connection to them.
    """
    generator = random.Random(0)
    hub_members = "".join(
        f"  String text{index}; Node node{index};\n"
        f"  String getText{index}() {{ return text{index}; }}\n"
        f"  void setText{index}(String text) {{ text{index} = text; }}\n"
        for index in range(_HUB_FIELD_COUNT)
    )
    files = {
        "coupled/Session.java": f"package coupled;\npublic class Session {{\n{hub_members}}}\n",
        "coupled/Node.java": "package coupled;\n"
        "public interface Node { String evaluate(Session session, String input); }\n",
        "coupled/Io.java": "package coupled;\nclass Io { static void sink(String value) {} }\n",
    }
    for index in range(_NODE_CLASS_COUNT):
        files[f"coupled/Node{index}.java"] = _generate_node_class(index, generator)
    shutil.copytree(FIXTURES_DIRECTORY / "unrelated_sources", directory, dirs_exist_ok=True)
    return write_files(directory, files)


def _generate_node_class(index, generator):
    left, right = generator.sample(range(_NODE_CLASS_COUNT), 2)
    written, read, linked = generator.sample(range(_HUB_FIELD_COUNT), 3)
    return f"""package coupled;
public class Node{index} implements Node {{
  Node{left} left; Node{right} right; Node parent; Session session;
  String label, comment;
  java.util.List<Node> children = new java.util.ArrayList<>();
  public void link(Node{left} left, Node{right} right, Session session) {{
    this.left = left; this.right = right; this.session = session;
    left.parent = this; right.parent = this;
    children.add(left); session.node{linked} = right;
  }}
  public void handle(Session session, String input, String comment) {{
    label = input;
    left.comment = comment;
    session.setText{written}(right.format(input));
    Io.sink(parent.evaluate(session, comment));
    Io.sink(left.format("fixed"));
  }}
  public String evaluate(Session session, String input) {{
    for (Node child : children) label = child.evaluate(session, input);
    Io.sink(session.getText{read}());
    Io.sink(right.label);
    return session.node{linked}.evaluate(this.session, comment) + left.format(input);
  }}
  String format(String text) {{ return text.isEmpty() ? text : right.format(text.substring(1)); }}
}}
"""
