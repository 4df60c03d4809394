from chatvane.demo import story


def test_the_script_is_read_whole():
    told = story.read("1")
    script = story.files("chatvane.demo").joinpath("lanternfall.txt").read_text(encoding="utf-8")

    assert len(told.messages) == sum(line[:1].isdigit() for line in script.splitlines())
    assert [mark.name for mark in told.marks] == ["Patch 1.4", "Hotfix 1.4.1"]


def test_it_alerts_on_the_outage_alone_and_leaves_the_database_alone(chatvane, tmp_path):
    (tmp_path / "chatvane.db").write_text("the operator's own")
    outcome = chatvane("demo")

    assert outcome.code == 0, outcome.err
    assert "fictional" in outcome.out
    [alert] = [line for line in outcome.out.splitlines() if "alerts staff" in line]
    assert "15 Oct 17:1" in alert
    assert "Weekly digest" in outcome.out
    assert "4012" in (tmp_path / "chatvane-demo" / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "chatvane.db").read_text() == "the operator's own"
