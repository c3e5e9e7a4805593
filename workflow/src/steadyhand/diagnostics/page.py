"""A diagnosis as one HTML page that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template

from steadyhand.diagnostics import plots
from steadyhand.diagnostics.findings import Finding
from steadyhand.diagnostics.measurements import ActionReport, Report
from steadyhand.stats.instruments import WEAK_BELOW

_HEADLINES = {
    "confounded": ("Confounded", "A policy cloned from these logs learns the operator's noise."),
    "no_evidence": ("No evidence", "Nothing in these logs suggests that noise misleads cloning."),
    "inconclusive": ("Inconclusive", "These logs cannot tell whether noise misleads cloning."),
}
_FINDINGS = {
    Finding.DRIFT: "drifts",
    Finding.MISSING_SPEED: "a speed seems missing",
    Finding.EPISODE_OFFSETS: "differs by episode",
    Finding.CONFOUNDING: "confounded",
    Finding.OUTLIERS: "swamped by outliers",
    Finding.ECHO: "repeated in the state",
    Finding.UNCLEAR: "unclear",
    Finding.HARMLESS: "harmless memory",
    Finding.WHITE: "no memory",
    Finding.STEADY: "no noise",
}
_COLUMNS = (
    "Action",
    "Finding",
    "Standard deviation",
    "Residual",
    "Noise",
    "Memory (steps)",
    "Cloning to corrected (95%)",
    "Instrument",
)


def render(diagnosis: Report, title: str) -> str:
    headline, meaning = _HEADLINES[diagnosis.verdict]
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(f"Diagnosis of {title}" if title else "Diagnosis"),
        verdict=diagnosis.verdict,
        headline=headline,
        meaning=meaning,
        reasons=_each("li", diagnosis.reasons),
        evidence=_evidence(diagnosis) if diagnosis.actions else "",
        data=_each(
            "li",
            [
                f"{diagnosis.extent}; seed {diagnosis.seed}.",
                f"State: {', '.join(diagnosis.state_names)}.",
                f"Action: {', '.join(diagnosis.action_names)}.",
                *diagnosis.notes,
            ],
        ),
    )


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _figure(heading: str, svg: bytes, caption: str, kind: str = "half") -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return (
        f'<figure class="{kind}"><h3>{heading}</h3><img alt="{heading}" src="{source}">'
        f"<figcaption>{caption}</figcaption></figure>"
    )


def _evidence(diagnosis: Report) -> str:
    residuals = {action.name: action.residual_autocorrelation for action in diagnosis.actions}
    figures = [
        _figure(
            "What cloning leaves",
            plots.to_svg(lambda axes: plots.autocorrelations(axes, residuals)),
            "Residuals of a flexible policy on episodes that it never saw. White noise drops to "
            "zero at lag 1. Misfit and omitted inputs raise the curve too, so it proves nothing "
            "alone.",
        ),
        _figure(
            "Instrument strength",
            plots.to_svg(lambda axes: plots.strength(axes, diagnosis.instruments)),
            "How well an earlier state predicts the present one, in its least predictable "
            "direction. An instrument must lie beyond the noise's memory and above the grey band.",
        ),
        *_correction_figures(diagnosis),
    ]
    rows = "".join(f"<tr>{_each('td', _cells(action))}</tr>" for action in diagnosis.actions)
    return (
        f'<h2>Evidence</h2><div class="figures">{"".join(figures)}</div>'
        f'<h2>Each action, in its own units</h2><div class="scroll"><table>'
        f"<tr>{_each('th', _COLUMNS)}</tr>{rows}</table></div>"
    )


def _correction_figures(diagnosis: Report) -> list[str]:
    fits = {action.name: action.correction for action in diagnosis.actions if action.correction}
    if not fits:
        return []
    noises = {name: fit.noise_autocorrelation for name, fit in fits.items()}
    first = next(iter(fits.items()))
    caveat = (
        " <strong>This assumes that the residual is noise, which these logs do not establish."
        "</strong>"
    ) * (diagnosis.verdict == "inconclusive")
    basis = f" Fitted on {first[1].rows} rows"
    basis += "." if len(fits) == len(diagnosis.actions) else ", for the most suspect actions."
    return [
        _figure(
            "The noise's memory",
            plots.to_svg(lambda axes: plots.autocorrelations(axes, noises)),
            "The noise model fitted together with the policy. Cloning absorbs part of the noise, "
            "so this can outlast the residuals." + caveat,
        ),
        _figure(
            "From cloning to the corrected policy",
            plots.to_svg(lambda axes: plots.distances(axes, diagnosis.actions)),
            "The root mean square difference on the logged states, with a 95% interval over "
            "episodes." + basis + caveat,
        ),
        _figure(
            "One episode",
            plots.to_svg(lambda axes: plots.episode(axes, *first), width=10.6),
            "Where noise confounds, cloning follows the logged action more closely than the "
            "corrected policy does, because it has learnt part of the noise." + caveat,
            kind="wide",
        ),
    ]


def _cells(action: ActionReport) -> list[str]:
    findings = ", ".join(_FINDINGS[finding] for finding in action.findings)
    cells = [action.name, findings, f"{action.std:.3g}", f"{action.residual_std:.3g}"]
    if (fit := action.correction) is None:
        return cells + ["–"] * 4
    agreement = "none is valid"
    if check := fit.instrument:
        weak = ", weak" * (check.first_stage_f < WEAK_BELOW)
        agreement = f"{'agrees' if check.agrees else 'disagrees'} (lag {check.lag}{weak})"
    return [
        *cells,
        f"{fit.noise_model}, {fit.noise_std:.3g}",
        "very long" if fit.memory is None else str(fit.memory),
        "{:.3g} ({:.3g} to {:.3g})".format(fit.distance, *fit.distance_interval),
        agreement,
    ]
