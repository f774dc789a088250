import pytest

from conceptlab.core import kernel


@pytest.fixture(params=["plain", "compiled"])
def either_engine(request, monkeypatch):
    monkeypatch.setattr(kernel, "PLAIN_SECONDS", 1e99 if request.param == "plain" else -1)
