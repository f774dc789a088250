"""The vocabulary: what each LaTeX command and each special character means."""


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {way: meaning for meaning, ways in table.items() for way in ways.split()}


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SMALL_GREEK = _set(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon varphi vartheta ell"
)
GREEK = _SMALL_GREEK | _set("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")

# The least and the most arguments of each function.
FUNCTIONS = {
    **dict.fromkeys(_set("exp sqrt abs sign tanh sinh cosh sigmoid sin cos log2 log10"), (1, 1)),
    **dict.fromkeys(_set("transpose inv trace det expect var"), (1, 1)),
    **dict.fromkeys(_set("dot cov kronecker"), (2, 2)),
    "log": (1, 2),
    "norm": (1, 2),
    "entry": (2, 3),
    "max": (2, 20),
    "min": (2, 20),
}
RAISED_FUNCTIONS = _set("log exp sin cos tanh sinh cosh")  # as in sin^2 x
OPERATOR_NAMES = _set("Sigma Pi sum prod diff grad lg tan")  # seldom meant as a factor
FUNCTION_SPELLINGS = _spellings(
    {
        "log": "ln",
        "sign": "sgn",
        "trace": "tr Tr",
        "inv": "inverse",
        "var": "Var",
        "cov": "Cov",
        "diff": "grad",
        "abs": "Abs",
        "max": "Max",
        "min": "Min",
    }
) | {word: word for word in (*FUNCTIONS, "sum", "prod", "diff", "indicator")}

ADJECTIVES = _set("symmetric positive definite semidefinite random")
NOUNS = _spellings(
    {
        "scalar": "scalar scalars real",
        "vector": "vector vectors",
        "matrix": "matrix matrices",
        "function": "function functions",
        "index": "index indices",
        "integer": "integer integers",
        "kernel": "kernel",
        "identity": "identity",
    }
)
SENSES = _spellings({"minimize": "minimize minimise min", "maximize": "maximize maximise max"})
OPENERS = ADJECTIVES | {*NOUNS, *SENSES, "let", "assume", "fact", "independent"}
CONNECTIVES = _set("by for in over and all")
PROSE = _set(
    "if iff when whenever where unless otherwise else provided given assuming since because then "
    "thus hence therefore implies with"
)
LABELS = _set("new old unc")  # in a superscript these mark a name, and are no power

SYMBOLS = _spellings(
    {
        "-": "− – — ‐ ‑ ‒ ― ˗",
        "*": r"× ∗ \times \ast \star",
        "·": r"⋅ ∙ • \cdot \cdotp \bullet",
        "/": r"÷ ∕ ⁄ \div",
        "^": "**",
        "=": r"== ≡ \equiv",
        ":=": r"≔ \triangleq \coloneqq",
        "<=": r"≤ ⩽ ≦ \le \leq \leqslant \leqq",
        ">=": r"≥ ⩾ ≧ \ge \geq \geqslant \geqq",
        "!=": r"≠ \ne \neq",
        "<": r"\lt",
        ">": r"\gt",
        "|": r"\vert \lvert \rvert ∣",
        "‖": r"∥ \| \Vert \lVert \rVert",
        "⟨": r"〈 \langle",
        "⟩": r"〉 \rangle",
        "\\{": r"\lbrace",
        "\\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "..": r"... … ⋯ \dots \ldots \cdots \dotsc",
        "'": r"′ ’ ‘ ´ \prime",
        ",": "、",
        ".": "。",
        "±": r"\pm",
        "∑": r"\sum",
        "∏": r"\prod",
        "∂": r"\partial",
        "∇": r"\nabla",
        "√": r"\sqrt",
        "⊤": r"\top \intercal",
        "\\frac": r"\dfrac \tfrac \cfrac",
        "break": r"; \\ \newline",
    }
) | {sign: sign for sign in "+_(){}:&"}
SYMBOLS |= {sign: sign for sign in SYMBOLS.values() if sign != "break"}
WORD_SIGNS = _spellings({"in": r"∈ \in", "for": r"∀ \forall", "R": "ℝ", "ell": "ℓ"})
WORD_SIGNS |= {"ϑ": "vartheta", "\N{INCREMENT}": "Delta"}

ACCENTS = _spellings(
    {"hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde"}
)
COMBINING = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}
BOLD = _set(r"\mathbf \boldsymbol \bm \vec \pmb \textbf")
UPRIGHT = _set(r"\text \textrm \textit \mathrm \mathit \mathsf \operatorname \mathop \mbox")
FONTS = {"\\mathcal": "cal", "\\mathscr": "cal", "\\mathbb": "bb", "\\mathds": "bb"}
SIZERS = _set(
    r"\left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl \Biggr"
)
SPACING = _set(
    r"\, \; \: \! \quad \qquad ~ \nonumber \notag \displaystyle \textstyle \limits \nolimits \rm"
) | {"\\ ", "\x1a"}  # DOS ends a file with Ctrl-Z
ENVIRONMENTS = _set("align aligned equation eqnarray gather gathered split multline displaymath")

_IMPLICATION = "Name the first equation with `fact NAME:` and end the second with `by NAME`."
ADVICE = {
    **dict.fromkeys(_set(r"\Rightarrow \implies \iff \Leftrightarrow ⇒ ⇔"), _IMPLICATION),
    **dict.fromkeys(_set(r"\approx \propto \sim ≈ ∝"), "Only exact relations can be checked."),
    **dict.fromkeys(_set(r"\int \lim \infty ∫ ∞"), "Integrals and limits are not supported."),
    **dict.fromkeys(_set(r"\arg \argmax \argmin"), "State a relation between values instead."),
    "\\mid": "Give each conditional probability a name or a declared function.",
}
