from clindesk.tables.sheet import ENCODINGS
from tests.tables.test_stored_values import mac_file


def test_a_refused_file_opens_with_the_options_that_its_message_offers(user, tmp_path):
    mac_file(tmp_path / "mac.csv")
    user.open(tmp_path / "mac.csv")
    assert user.session.study is None

    def choose_mac(dialog):
        user.choose("Encoding", ENCODINGS["mac_roman"], dialog, wait=False)
        user.confirm(dialog)

    with user.answering(lambda dialog: dialog.reject()):
        user.click("Reading options…")
    with user.answering(choose_mac):
        user.click("Reading options…")
    assert set(user.session.study.table.column("x").levels) == {"“no”", "sì"}
    assert user.session.read_options.encoding == "mac_roman"
