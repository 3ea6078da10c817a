from scrabble_ref.contest.forecast import Forecast


def play(lengths, advice=""):
    now = 0
    forecast = Forecast(len(lengths), advice, now=lambda: now)
    for seconds in lengths:
        now += seconds
        forecast.count_game()


def test_a_long_run_is_foretold_once_and_early(caplog):
    play([2] * 9000, "Try a budget.")
    assert caplog.messages == [
        "At the pace so far, the 8,995 games that are left will take about 5 hours. Try a budget."
    ]


def test_a_short_run_is_not(caplog):
    play([1] * 100)
    assert caplog.messages == []


def test_a_forecast_is_corrected_when_slower_entries_come(caplog):
    play([1] * 10 + [10] * 990, "Try a budget.")
    assert "about 16 minutes" in caplog.messages[0]
    assert caplog.messages[-1].endswith("hours.")
