"""Which price a run uses. A dry run sends nothing, so it can name a vendor's host."""

import pytest

OPENAI = "https://api.openai.com/v1"
DEAR = {"input": 1000, "output": 1000}


def estimate(project, *flags):
    summary = project.run("--dry-run", *flags)
    return summary["estimate"]["cost_usd"], summary["stderr"]


def test_a_model_named_by_a_flag_has_its_own_price(project):
    project.configure(model={"name": "gpt-4o-mini", "base_url": OPENAI})
    listed = estimate(project)
    project.configure(model={"name": "gpt-4o", "price": DEAR})
    assert estimate(project, "--model", "gpt-4o-mini") == listed
    cost, warning = estimate(project, "--model", "gpt-4o")
    assert (cost > 100 * listed[0], warning) == (True, "")


def test_a_model_with_no_known_price_has_the_pipeline_files_and_a_warning(project):
    project.configure(model={"price": DEAR})
    summary = project.run("--model", "other")
    assert summary["cost_usd"] == pytest.approx((summary["input_tokens"] + summary["output_tokens"]) / 1000)
    assert summary["stderr"].count("No price is known for other") == 1
    assert "written for scripted" in summary["stderr"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("host", ["eu.api.openai.com", "us.api.openai.com", "API.OpenAI.com", "me:pw@api.openai.com"])
def test_a_vendors_other_addresses_have_its_price(project, host):
    project.configure(model={"name": "gpt-4o-mini", "base_url": OPENAI, "api": "chat"})
    assert estimate(project, "--base-url", f"https://{host}/v1")[0] == estimate(project)[0] > 0
    assert estimate(project, "--base-url", "https://eu.gateway.test/v1")[0] is None
