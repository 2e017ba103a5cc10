import multiprocessing

import pytest


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    """Start workers as on Linux, then as on macOS and Windows."""
    if request.param not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {request.param}")
    context = multiprocessing.get_context(request.param)
    monkeypatch.setattr(multiprocessing, "get_context", lambda _=None: context)
