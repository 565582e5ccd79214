from linreg_spec import parametrize_with_laws


@parametrize_with_laws("regression.py")
def test_law(law):
    law()
