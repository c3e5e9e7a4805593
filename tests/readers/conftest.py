import numpy as np
import pandas as pd
import pytest

LENGTHS = [6, 9, 7, 8, 6, 7, 9, 6, 8, 7, 6, 9]  # Over ten, so that 10 can sort before 2.


@pytest.fixture
def episodes():
    """For each episode, T + 1 states of 12 columns and T actions of 2, exact in float32."""
    rng = np.random.default_rng(0)

    def draw(*shape):
        return rng.normal(size=shape).astype(np.float32).astype(float)

    return [(draw(length + 1, 12), draw(length, 2)) for length in LENGTHS]


@pytest.fixture
def check(episodes):
    """Asserts that demonstrations hold exactly these episodes."""

    def check(demos, expected=episodes):
        assert demos.lengths.tolist() == [len(actions) for _, actions in expected]
        states = np.concatenate([states[: len(actions)] for states, actions in expected])
        np.testing.assert_array_equal(demos.states, states)
        np.testing.assert_array_equal(demos.actions, np.concatenate([a for _, a in expected]))

    return check


@pytest.fixture
def frame(episodes):
    """The episodes as a clean table."""
    return pd.concat(
        [
            pd.DataFrame(
                {"episode": number, "step": range(len(actions))}
                | {f"state_{at}": column for at, column in enumerate(states[:-1].T)}
                | {f"action_{at}": column for at, column in enumerate(actions.T)}
            )
            for number, (states, actions) in enumerate(episodes)
        ],
        ignore_index=True,
    )


@pytest.fixture(params=["csv", "parquet"])
def write(request, tmp_path):
    """Saves a table, once in each format."""

    def write(table, name="logs"):
        path = tmp_path / f"{name}.{request.param}"
        path.parent.mkdir(exist_ok=True)
        getattr(table, f"to_{request.param}")(path, index=False)
        return path

    return write
