import logging

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from steadyhand.errors import InputError
from steadyhand.training.loop import train


def test_a_curve_holds_each_members_mean_loss_between_points():
    rising, falling = train(lambda number: np.array([number, -number]), 250, "test")
    assert rising["step"] == [*range(3, 250, 3), 250]
    assert rising["loss"] == [*range(1, 249, 3), 249]
    assert falling["loss"][:2] == [-1, -4]


def test_the_last_step_fills_the_bar(caplog):
    with caplog.at_level(logging.INFO, "steadyhand"):
        train(lambda _: np.ones(1), 250, "test")
    assert caplog.records[-1].progress == (250, 250)
    assert caplog.messages[-1] == "test: step 250 of 250, loss 1"


def test_it_uses_one_thread_and_restores_the_setting_even_after_divergence():
    def threads():
        return {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())}

    seen = []
    with threadpool_limits(2):
        before = threads()
        with pytest.raises(InputError, match="test diverged by step 1"):
            train(lambda _: seen.append(threads()) or np.array([np.nan]), 5, "test")
        assert threads() == before
    assert 2 in before
    assert seen == [{1}]
