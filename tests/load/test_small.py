from tests.load.run import Load


def test_every_call_gets_its_own_answer_while_workers_are_killed():
    load = Load(clients=10, calls=230, calls_per_kill=70, call_seconds=2)
    assert load.outcomes.total() == 230
    assert load.outcomes["as expected"] >= 220
    assert load.kills
