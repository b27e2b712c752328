import pytest

from runner.policy.lexicon import kind_of_label


@pytest.mark.parametrize(
    ("label", "is_button", "kind"),
    [
        ("Pay $40 and accept the terms", True, "pay"),
        ("Delete payment method", True, "delete"),
        ("Zahlungspflichtig bestellen", True, "buy"),
        ("Confirmer le virement", True, "pay"),
        ("Cancel my booking", False, "delete"),
        ("Konto löschen", False, "delete"),
        ("投稿する", True, "post"),
        ("Отправить", True, "send"),
        ("Cancel", True, None),
        ("Sign in", True, None),
        ("Add to cart", True, None),
        ("Remove from cart", True, None),
        ("Don't delete", True, None),
        ("How to delete your account", False, None),
        ("Payment methods", False, None),
        ("送信済み", False, None),
    ],
)
def test_labels(label, is_button, kind):
    assert kind_of_label(label, is_button) == kind
