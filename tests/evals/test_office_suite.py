import json

import pytest


@pytest.mark.timeout(800)
def test_each_reference_passes_and_each_checker_fails_nothing_done_and_a_near_miss(hotdesk):
    findings = json.loads(hotdesk("eval", "office", "--verify", "--json", "-j", 2).stdout)
    assert len({finding["case"] for finding in findings}) >= 25
    assert [finding for finding in findings if not finding["is_sound"]] == []
