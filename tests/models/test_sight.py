import pytest

from runner.errors import ActionFailed
from tests.support.vendor import WIRES, Fault, Vendor
from tests.support.vendor_client import CLICK, done, jpeg, talking_to


@pytest.mark.parametrize("wire", WIRES)
async def test_a_preset_without_vision_gets_no_picture_and_no_pixel_tool(wire):
    vendor = Vendor([[["screenshot", {}]], ["Done."]], wire)
    async with talking_to(vendor, vision=False) as talk:
        await talk.send(done(await talk.send([], "Go", jpeg()), images=[jpeg(1)]), "", jpeg(2))
        with pytest.raises(ActionFailed, match="cannot see"):
            await talk.ask("Where?", jpeg())
    assert vendor.images(0) == vendor.images(1) == []
    assert "You cannot see images" in vendor.system()
    assert "No picture" in vendor.told(1)
    assert "computer" not in str(vendor.requests[0]["tools"])


@pytest.mark.parametrize(
    "fault",
    [
        Fault(500, "image input is not supported - hint: you may need to provide the mmproj"),
        Fault(404, "No endpoints found that support image input"),
        Fault(400, "tiny is not a multimodal model"),
        Fault(400, "Model does not support images."),
    ],
)
async def test_a_refusal_of_pictures_is_understood(fault):
    vendor, notes = Vendor([fault, ["Done."]], "compatible"), []
    async with talking_to(vendor, notes) as talk:
        assert (await talk.send([], "Go", jpeg())).text == "Done."
    assert (talk.sees, vendor.images(1), len(notes)) == (False, [], 1)
    assert "You cannot see images" in vendor.system(1)


async def test_a_late_refusal_keeps_the_results():
    vendor = Vendor([[CLICK], ["Done."]], "compatible", vision="refuses")
    async with talking_to(vendor) as talk:
        await talk.send(done(await talk.send([], "Go", None), "Hit Save"), "", jpeg())
    assert not talk.sees
    assert "Hit Save" in vendor.told(2)


async def test_a_reply_about_a_dropped_picture_is_thrown_away_but_paid_for():
    vendor = Vendor([["I see a cat."], ["Done."]], "compatible", vision="drops")
    async with talking_to(vendor) as talk:
        reply = await talk.send([], "Go", jpeg())
    assert (reply.text, talk.sees, vendor.images(1)) == ("Done.", False, [])
    assert "cat" not in vendor.told(1)
    assert reply.usage.input_tokens == sum(each.input for each in vendor.usage)


async def test_a_question_about_a_dropped_picture_has_no_answer():
    async with talking_to(Vendor([["[4, 2]"]], "compatible", vision="drops")) as talk:
        with pytest.raises(ActionFailed, match="cannot see"):
            await talk.ask("Where is the button that saves the document? " * 3, jpeg())


@pytest.mark.parametrize(("preset", "probes"), [({}, 2), ({"vision": True}, 0)])
async def test_a_model_that_sees_is_probed_once_at_most(preset, probes):
    vendor = Vendor([["One."], ["Two."]], "compatible")
    async with talking_to(vendor, **preset) as talk:
        for _ in range(2):
            await talk.send([], "Go", jpeg(size=(280, 280)))
    assert (talk.sees, len(vendor.probes)) == (True, probes)
