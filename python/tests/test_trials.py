"""What a function's trial comes to."""

import ast
import hashlib
import json
import os
import signal
import time

import pytest
from conftest import MCPROVE
from mcprove._outline import _shape

ORDER = """
@bench.scenario("order")
async def order():
    result = await bench.run("get_order 42|get_order 42|get_order 7|list_orders|-", expected_tool="get_order")
    expect(result).called_tool("get_order")
    expect(result).tool_param("order_id", equals=42)
    return result
"""

SOUND = """
@bench.scenario("sound")
async def sound():
    return await bench.run("get_order 1", expected_tool="get_order")
"""


def test_a_failed_expect_is_a_miss_with_its_line(project):
    order = project_run(project, ORDER, 1)["order"]
    assert (order["hits"], order["trials"], order["expected"]) == (2, 5, ["get_order"])
    assert sorted((s["cause"], s["reason"]) for s in order["samples"] if not s["hit"]) == [
        ("another tool", "test_shop.py:7: want get_order, got list_orders"),
        ("failed check", "test_shop.py:8: order_id: want 42, got 7"),
        ("no tool", "test_shop.py:7: want get_order, got (no tool)"),
    ]
    assert "test_shop.py:8: order_id: want 42, got 7" in project.output


def test_a_warning_of_the_trials_reaches_the_scenario(project):
    tool = {"name": "get_order", "inputSchema": {"type": "object", "properties": {"orderId": {"type": "integer"}}}}
    project.write("tools.json", json.dumps({"tools": [tool]}))
    [warning] = project_run(project, SOUND, 0)["sound"]["warnings"]
    assert 'in 5 of 5 trials the model gave get_order the argument "order_id"' in warning
    assert project_run(project, SOUND, 1, "--strict")["sound"]["verdict"] == "fail"


def project_run(project, text, code, *flags):
    project.write_test(text)
    return project.run(code, "test_shop.py", *flags)


def test_a_bare_assert_is_a_miss_even_when_python_optimizes(project):
    project.env["PYTHONOPTIMIZE"] = "1"
    text = """
    @bench.scenario("order")
    async def order():
        result = await bench.run("get_order 7", expected_tool="get_order")
        assert result.runs[0].params["order_id"] == 42
    """
    reasons = {s["reason"] for s in project_run(project, text, 1)["order"]["samples"]}
    assert reasons == {'test_shop.py:7: assert result.runs[0].params["order_id"] == 42'}


@pytest.mark.parametrize(
    ("statement", "message"),
    [("{}['id']", "KeyError: 'id'"), ("sys.exit(0)", "SystemExit: 0"), ("input()", "EOFError")],
)
def test_another_exception_is_no_verdict_for_its_scenario_alone(project, statement, message):
    text = f"""
@bench.scenario("broken")
async def broken():
    await bench.run("get_order 7", expected_tool="get_order")
    {statement}
"""
    scenarios = project_run(project, text + SOUND, 2)
    failure = scenarios["broken"]["failures"][0]
    assert (scenarios["broken"]["verdict"], scenarios["sound"]["verdict"]) == ("error", "pass")
    assert failure["message"].startswith(message)
    assert failure["place"]["line"] == 7
    assert "Traceback" in failure["detail"]
    assert "_script.py" not in failure["detail"]
    assert project.provider.asked["get_order 7"] == 5  # it is not tried again


def test_a_function_is_called_once_for_each_trial_and_trials_overlap_in_one_loop(project):
    text = """
    loops, waiting, everyone = set(), [], asyncio.Event()

    @bench.scenario("together")
    async def together():
        loops.add(asyncio.get_running_loop())
        waiting.append(1)
        if len(waiting) == 7:
            everyone.set()
        await everyone.wait()
        await bench.run("get_order 1", expected_tool="get_order")
        assert (len(waiting), len(loops)) == (7, 1)
    """
    assert project_run(project, text, 0, "--runs", "7")["together"]["hits"] == 7


def test_prompts_in_variables_cost_no_further_call(project):
    project.write_test("""
    PROMPT = "get_order 1"

    def note():
        with open("calls", "a") as file:
            file.write(".")

    def declare(tool):
        @bench.scenario(tool)
        async def looped(prompt=tool):
            note()
            expect(await bench.run(prompt)).called_tool(tool)

    declare("get_order")
    declare("list_orders")

    @bench.scenario("global")
    async def with_global():
        note()
        return await bench.run(PROMPT, "get_order")
    """)
    assert project.rates(0, "test_shop.py") == {"get_order": "5/5", "list_orders": "5/5", "global": "5/5"}
    assert (project.folder / "calls").read_text() == "." * 15


def test_a_prompt_is_sent_as_it_is(project):
    project.write_test("""
    @bench.scenario("literal")
    async def literal():
        return await bench.run("-|${env.HOME}|${vars.x}")
    """)
    project.run(0, "test_shop.py", "--runs", "1")
    assert list(project.provider.asked) == ["-|${env.HOME}|${vars.x}"]


def test_what_counts_as_a_hit(project):
    project.write_test("""
    @bench.scenario("no tool is expected")
    async def a():
        return await bench.run("-|get_order 1")

    @bench.scenario("called_tool names the tool")
    async def b():
        expect(await bench.run("list_orders")).called_tool("list_orders")

    @bench.scenario("the schema counts")
    async def c():
        return await bench.run('get_order "x"', expected_tool="get_order")

    @bench.scenario("the returned result decides")
    async def d():
        first = await bench.run("get_order 2", expected_tool="get_order")
        await bench.run("-", expected_tool="get_order")
        return first

    @bench.scenario("long arguments are whole")
    async def e():
        result = await bench.run('list_orders "' + "x" * 5000 + '"', expected_tool="list_orders")
        assert len(result.runs[0].params["order_id"]) == 5000
        assert [tool["name"] for tool in result.tools] == ["get_order", "list_orders"]

    for number in (3, 4):
        @bench.scenario("in a loop", runs=2)
        async def f(number=number):
            result = await bench.run(f"get_order {number}", expected_tool="get_order")
            expect(result).tool_param("order_id", equals=3)
    """)
    assert project.rates(1, "test_shop.py", "--runs", "4") == {
        "no tool is expected": "2/4",
        "called_tool names the tool": "4/4",
        "the schema counts": "0/4",
        "the returned result decides": "4/4",
        "long arguments are whole": "4/4",
        "in a loop": "2/2",
        "in a loop (2)": "0/2",
    }


@pytest.mark.parametrize(
    "check",
    [
        'expect(result).tool_param("order_id", contains="7")',
        'expect(result).tool_param("note")',
        'expect(result).tool_param("order_id", equals=None)',
        'import pytest; pytest.fail("no")',
    ],
)
def test_a_check_that_misses_unless_only_the_tool_is_scored(project, check):
    project.write_test(f"""
    @bench.scenario("checked")
    async def checked():
        result = await bench.run("get_order 42", expected_tool="get_order")
        {check}
    """)
    assert project.rates(1, "test_shop.py") == {"checked": "0/5"}
    assert project.rates(0, "test_shop.py", "--score", "tool") == {"checked": "5/5"}


def test_an_outage_is_no_verdict_though_the_function_catches_it(project):
    text = """
    @bench.scenario("down")
    async def down():
        try:
            await bench.run("outage", expected_tool="get_order")
        except BaseException:
            assert False
    """
    down = project_run(project, text, 2, "--retries", "0")["down"]
    assert (down["verdict"], down["trials"]) == ("error", 0)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "the function asked no model"),
        ("os._exit(3)", "the tests' process has ended (exit status 3)"),
        ("await bench.run('-'); await asyncio.sleep(60)", "raise --timeout"),
        ("await bench.run('-', expected_tool='get_ordr')", 'the server has no tool "get_ordr"'),
        ("await bench.run('-', str('get_ordr')); await bench.run('-')", 'the server has no tool "get_ordr"'),
    ],
)
def test_a_function_that_proves_nothing_does_not_pass(project, body, words):
    project.write_test(f"@bench.scenario('x')\nasync def x():\n    {body}")
    assert words in project.mcprove(2, "run", "test_shop.py", "--timeout", "4s")


def test_printing_does_not_disturb_the_protocol(project):
    project.write("site/sitecustomize.py", "print('no newline', end='', flush=True)")
    project.env["PYTHONPATH"] = "site"
    text = """
    print('{"jsonrpc": "2.0", "id": 1, "result": {}}')

    @bench.scenario("noisy")
    async def noisy():
        os.write(1, b"\\xff" * 200_000)
        os.system("echo from a child; cat")
        return await bench.run("get_order 1", expected_tool="get_order")
    """
    assert project_run(project, text, 0, "--verbose")["noisy"]["hits"] == 5
    assert "from a child" in project.output


def test_tests_get_variables_but_no_key_and_secrets_are_redacted(project):
    project.env["SHOP_TOKEN"] = "s3cr3t-4f1c9a77e2"
    text = """
    @bench.scenario("leaky")
    async def leaky():
        await bench.run("get_order 1", expected_tool="get_order")
        raise ValueError(os.environ["SHOP_TOKEN"], os.environ["EXTRA"], os.environ.get("ANTHROPIC_API_KEY"))
    """
    message = project_run(project, text, 2, "--env", "EXTRA=1")["leaky"]["failures"][0]["message"]
    assert message.endswith("'1', None)")
    assert "s3cr3t" not in project.output + (project.folder / "run.json").read_text()


def test_runs_auto_recorded_answers_budgets_and_diagnoses(project):
    project.write_test(ORDER + SOUND)
    flags = ["test_shop.py", "--runs", "auto", "--answers", "answers.jsonl"]
    assert "2 prompt scenarios" in project.mcprove(0, "run", "test_shop.py", "--dry-run")
    assert project.provider.requests == []

    first = project.run(1, *flags, "--diagnose")
    assert first["sound"]["sequential"]
    assert first["order"]["diagnosis"]["diagnosis"] == "They sound alike."

    asked = len(project.provider.requests)
    assert project.rates(1, *flags, "--offline") == {name: f"{s['hits']}/{s['trials']}" for name, s in first.items()}
    assert len(project.provider.requests) == asked

    assert "--max-requests" in project.mcprove(2, "run", "test_shop.py", "--only", "sound", "--max-requests", "3")
    assert len(project.provider.requests) == asked + 3


def test_the_flags_replace_the_benchs_defaults_which_replace_the_configs(project):
    project.write("mcprove.yaml", "model: claude-opus-5-5\nruns: 2")
    project.write_test('bench = MCPBench("tools.json", model="claude-haiku-5-5", runs=3)' + SOUND)
    sound = project.run(0, "test_shop.py")["sound"]
    assert (sound["model"], sound["trials"]) == ("claude-haiku-5-5", 3)
    sound = project.run(0, "test_shop.py", "--model", "claude-sonnet-5-5", "--runs", "4")["sound"]
    assert (sound["model"], sound["trials"]) == ("claude-sonnet-5-5", 4)


def test_keyword_leaves_arguments_unchecked(project):
    text = ORDER.replace("get_order 42|get_order 42|get_order 7|list_orders|-", "fetch the order with number 42")
    assert project_run(project, text, 0, "--model", "keyword")["order"]["argumentsUnchecked"]


def test_the_baseline_gate(project):
    project.write_test(ORDER + SOUND)
    project.mcprove(0, "baseline", "test_shop.py", "--baseline", "baseline.jsonl")
    flags = ["test_shop.py", "--baseline", "baseline.jsonl"]
    asked = len(project.provider.requests)

    project.write_test("# A comment is no edit.\n" + ORDER + SOUND)
    project.run(0, *flags)
    assert len(project.provider.requests) == asked

    project.write_test(ORDER + SOUND.replace("return await", "assert not await"))
    assert {name: s["verdict"] for name, s in project.run(1, *flags).items()} == {"order": "pass", "sound": "fail"}

    project.write_test(ORDER + SOUND)
    tools = json.loads((project.folder / "tools.json").read_text())
    tools["tools"][0]["description"] = "BROKEN"
    project.write("tools.json", json.dumps(tools))
    assert project.run(1, *flags)["sound"]["verdict"] == "fail"
    assert "get_order" in project.output


def test_the_hash_of_a_function_is_frozen():
    tree = ast.parse("a, b = await f(x, k=0)\nassert f'{a!r} é' in [None, '', *b]\ndef g(): ...")
    assert hashlib.sha256(json.dumps(_shape(tree)).encode()).hexdigest()[:12] == "5996c0068997"


def test_fix_tries_wording_on_functions(project):
    project.write_test(SOUND)
    project.write("tools.json", (project.folder / "tools.json").read_text().replace("Fetch", "BROKEN"))
    project.write("better.yaml", "get_order: {description: Fetch one order.}")
    assert "sound" in project.mcprove(0, "fix", "test_shop.py", "--try", "better.yaml")


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupt_leaves_no_process(project, sent, code):
    project.write_test("""
    import time

    @bench.scenario("blocked")
    async def blocked():
        await bench.run("-")
        with open("pid.new", "w") as file:
            file.write(str(os.getpid()))
        os.rename("pid.new", "pid")
        time.sleep(60)
    """)
    process = project.start(MCPROVE, "run", "test_shop.py")
    wait_until((project.folder / "pid").exists)
    os.killpg(process.pid, sent)
    process.communicate()
    assert process.returncode == code
    wait_until(lambda: not is_running((project.folder / "pid").read_text()))


def is_running(pid):
    state = os.popen(f"ps -o stat= -p {pid}")
    with state:
        return state.read().strip()[:1] not in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
