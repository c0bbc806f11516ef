import pytest

from hypotree.project.mangling import may_become


@pytest.mark.parametrize(
    ("text", "rewritten", "edited"),
    [
        ("1e-3", ["0.001", "1.00E-03", "1,00E-03"], ["0.01", "0"]),
        ("3.10", ["3.1", "3,1", "03. Okt"], ["3.11", "3", "10 min"]),
        ("010", ["10"], ["100"]),
        ("1/2", ["2-Jan", "01-Feb", "2031-01-02", "1/2/2031", "47850"], ["1/4", "4-Jan", "2/1"]),
        ("SEPT2", ["2-Sep"], ["SEPT3", "3-Sep"]),
        ("1:10", ["01:10:00", "1:10:00 AM"], ["1:20", "10:01:00"]),
        ("true", ["TRUE", "WAHR"], ["FALSE"]),
        ("5%", ["0.05", "5.00%"], ["5"]),
        ("62.123456789012", ["62.12345679"], ["62", "62.1"]),
        ("0.00012345", ["1.23E-04"], ["1e-4"]),
        ("Co", [], ["CO"]),
    ],
)
def test_a_rewritten_cell_is_told_from_an_edited_one(text, rewritten, edited):
    assert [cell for cell in rewritten + edited if may_become(text, cell)] == rewritten
