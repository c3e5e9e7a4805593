"""The paper's own results on LunarLander, for comparison with ours.

Means of `episode_norm` over five seeds, from Swamy, Choudhury, Bagnell and Wu, "Causal Imitation
Learning under Temporally Correlated Noise" (arXiv 2202.01312), and the data released with it.
"""

CREDIT = "Swamy et al. (2022)"
SIZES = (10, 20, 30, 40, 50)
EPISODE_NORM = {
    "noisy": {
        "bc": (39.3, 18.5, 10.7, 7.9, 6.0),
        "doubil": (24.5, 12.4, 8.1, 5.6, 4.7),
        "residuil": (12.0, 7.3, 5.1, 4.4, 3.4),
    },
    "clean": {
        "bc": (66.7, 28.6, 18.8, 15.3, 8.9),
        "doubil": (44.4, 19.1, 12.3, 11.5, 7.4),
        "residuil": (17.1, 12.9, 8.1, 8.1, 6.4),
    },
}
