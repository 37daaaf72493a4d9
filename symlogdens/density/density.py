"""The density of one variable."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
import sympy

from symlogdens.candidates import Candidate
from symlogdens.density import expectations
from symlogdens.density.continuous import Continuous, as_floats
from symlogdens.density.formula import is_exact, normalise
from symlogdens.density.precise import Precise
from symlogdens.density.result import Result
from symlogdens.density.substitution import substitute
from symlogdens.density.transform import transform_form
from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact
from symlogdens.forms.derivative import log_derivative
from symlogdens.forms.form import Array, Form, to_mpf, to_sympy
from symlogdens.forms.integration import DIGITS
from symlogdens.forms.rational import RationalForm
from symlogdens.limits import MAX_DIGITS, MAX_MOMENT_ORDER, whole_number


@dataclass(frozen=True, repr=False)
class Density(Result):
    """A probability law of one variable: a formula, and a distribution in the manner of `scipy.stats`.

    The numeric methods work element by element and keep the shape of their argument. Outside the
    support `pdf` is 0, and NaN gives NaN. `pdf` and `expr` describe the continuous part; everything
    else counts the `atoms` too. The entries of `details` can be read as attributes.

    >>> import symlogdens as sld
    >>> d = sld.dlda(sld.Moments.from_raw([3, 12, 60], support=(0, None)), nu=1, delta=1)
    >>> d.expr
    x**2*exp(-x)/2
    >>> print(f"{d.sf(50):.6e}")
    2.509304e-19
    """

    form: Form
    name: str = "x"
    point_masses: tuple[tuple[float, float], ...] = ()
    candidates: tuple[Candidate, ...] = field(default=(), hash=False)
    notes: tuple[str, ...] = ()
    details: dict[str, int | float | str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        masses = tuple(sorted((float(value), float(mass)) for value, mass in self.point_masses))
        object.__setattr__(self, "point_masses", masses)
        if not (
            all(math.isfinite(value) and mass > 0 for value, mass in masses) and self.continuous_mass > 0
        ):
            raise SymlogdensError("Atoms need finite values and positive probabilities that sum to under 1.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    # The formula

    @cached_property
    def symbol(self) -> sympy.Symbol:
        """The variable of `expr`."""
        return sympy.Symbol(self.name, real=True)

    @cached_property
    def expr(self) -> sympy.Expr:
        """The formula of `pdf`, valid on the support."""
        formula = normalise(self.form, self.symbol, self._precise_log_constant)
        return to_sympy(self.continuous_mass) * formula if self.point_masses else formula

    def _precise_log_constant(self) -> sympy.Float:
        if not is_exact(self.form):
            return to_sympy(-self.law.table.log_mass).evalf(17)
        precise = Precise(self.law, DIGITS - 5)
        with mpmath.workdps(precise.working):
            # The refined terms differ from these by a constant, so the two are matched at one point.
            x = mpmath.mpf(float(self.law.quantile(np.float64(0.4321), 1)))
            kernel = mpmath.re(self.form.precise_log_kernel()(x))
            return sympy.Float(mpmath.log(precise.pdf(x)) - kernel, DIGITS)

    @cached_property
    def _ratio(self) -> tuple[sympy.Poly, sympy.Poly]:
        if not isinstance(self.form, RationalForm):
            raise SymlogdensError("This density is not of the rational family; differentiate `expr` instead.")
        return log_derivative(self.form, self.symbol)

    @property
    def numerator(self) -> sympy.Poly:
        """N in f'/f = N/D."""
        return self._ratio[0]

    @property
    def denominator(self) -> sympy.Poly:
        """The monic D in f'/f = N/D."""
        return self._ratio[1]

    @property
    def atoms(self) -> dict[float, float]:
        """The point masses, as {value: probability}."""
        return dict(self.point_masses)

    @cached_property
    def continuous_mass(self) -> float:
        """The integral of `pdf`: 1 less the atoms."""
        return 1 - math.fsum(mass for _, mass in self.point_masses)

    @property
    def log_constant(self) -> float:
        """`logpdf` less the form's `log_kernel`."""
        return math.log(self.continuous_mass) - self.law.table.log_mass

    def subs(self, *arguments: Any, **named: Any) -> "Density":
        """Give values to parameters: ``subs(k, 3)``, ``subs({k: 3})`` or ``subs(k=3)``."""
        values = dict([arguments] if len(arguments) == 2 else arguments[0] if arguments else ())
        return replace(self, form=substitute(self.form, values | named))

    def transform(self, function: sympy.Expr, name: str = "y") -> "Density":
        """The law of a strictly monotone function of `symbol`, such as ``-20 * sympy.log(d.symbol)``."""
        if not isinstance(function, sympy.Expr) or {str(s) for s in function.free_symbols} != {self.name}:
            raise SymlogdensError("Give a SymPy expression in the density's `symbol` and no other symbol.")
        function = function.xreplace(dict.fromkeys(function.free_symbols, self.symbol))
        images = [function.subs(self.symbol, value) for value in self.atoms]
        if not all(image.is_real for image in images):
            raise SymlogdensError(
                f"{function} is not finite at the atoms {list(self.atoms)}; choose another."
            )
        masses = tuple(zip(map(float, images), self.atoms.values(), strict=True))
        details = {key: value for key, value in self.details.items() if key not in ("nu", "delta")}
        return Density(transform_form(self.law, self.symbol, function), name, masses, details=details)

    # The distribution

    @cached_property
    def law(self) -> Continuous:
        """The numeric engine of the continuous part."""
        if symbols := self.form.free_symbols:
            names = ", ".join(sorted(map(str, symbols)))
            raise SymlogdensError(f"The density has the parameters {names}; give them values with `subs`.")
        return Continuous(self.form)

    def support(self) -> tuple[Any, Any]:
        """The ends of the support, atoms included."""
        if self.form.free_symbols:
            return self.form.support
        return min([self.form.ends[0], *self.atoms]), max([self.form.ends[1], *self.atoms])

    def pdf(self, x: Any, digits: int | None = None) -> Any:
        """The density. With `digits`, an mpmath number that is good to that many digits."""
        if digits is not None:
            return self._in_digits(digits, x, lambda law, x: law.pdf(x) * self.continuous_mass)
        values = self.law.pdf(as_floats(x))
        return values * self.continuous_mass if self.point_masses else values

    def logpdf(self, x: Any) -> Any:
        """The logarithm of `pdf`, also where that underflows."""
        values = self.law.logpdf(as_floats(x))
        return values + math.log(self.continuous_mass) if self.point_masses else values

    def cdf(self, x: Any, digits: int | None = None) -> Any:
        """P(X ≤ x), to 1e-10 relative or, with `digits`, as an mpmath number."""
        return self._mass(x, 1, digits)

    def sf(self, x: Any, digits: int | None = None) -> Any:
        """P(X > x), to 1e-10 relative or, with `digits`, as an mpmath number."""
        return self._mass(x, -1, digits)

    def logcdf(self, x: Any) -> Any:
        """The logarithm of `cdf`, also where that underflows."""
        return self._log_mass(as_floats(x), 1)

    def logsf(self, x: Any) -> Any:
        """The logarithm of `sf`, also where that underflows."""
        return self._log_mass(as_floats(x), -1)

    def ppf(self, p: Any) -> Any:
        """The least x with cdf(x) ≥ p; the ends at 0 and 1, and NaN outside [0, 1]."""
        return self._quantile(as_floats(p), 1)

    def isf(self, p: Any) -> Any:
        """The least x with sf(x) ≤ p; accurate for tiny p."""
        return self._quantile(as_floats(p), -1)

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        """Random values. `random_state` is a seed or a NumPy generator."""
        legacy = isinstance(random_state, np.random.RandomState)
        uniform = (random_state if legacy else np.random.default_rng(random_state)).random(size)
        return self.ppf(np.maximum(uniform, 2.0**-54))

    def median(self) -> float:
        """The 50% point."""
        return float(self.ppf(0.5))

    def interval(self, confidence: Any) -> tuple[Any, Any]:
        """The interval that leaves equal probabilities on both sides."""
        confidence = as_floats(confidence)
        if np.any((confidence < 0) | (confidence > 1)):
            raise SymlogdensError(f"The confidence is {confidence}; give a probability from 0 to 1.")
        return self.ppf((1 - confidence) / 2), self.isf((1 - confidence) / 2)

    def moment(self, order: int, digits: int | None = None) -> Any:
        """E[X^order]: infinite where one tail diverges, NaN where both do with opposite signs."""
        value = self._moment(whole_number(order, "The order", 0, MAX_MOMENT_ORDER), 0.0)
        if digits is None or not math.isfinite(value):
            return value

        def precise(law: Precise, _: Any) -> Any:
            atoms = sum(mass * mpmath.mpf(value) ** order for value, mass in self.point_masses)
            return self.continuous_mass * law.moment(order) + atoms

        return self._in_digits(digits, 0, precise)

    def mean(self) -> float:
        """E[X]."""
        median = self.median()
        return median + self._moment(1, median)

    def var(self) -> float:
        """The variance; infinite where the second moment is."""
        median = self.median()
        second = self._moment(2, median)
        return second - self._moment(1, median) ** 2 if math.isfinite(second) else second

    def std(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def entropy(self) -> float:
        """−E[log f(X)], where f is the probability at an atom."""
        share = self.continuous_mass
        discrete = sum(mass * math.log(mass) for mass in (share, *self.atoms.values()))
        return share * expectations.entropy(self.law) - discrete

    def expect(
        self,
        func: Callable[[float], float] | None = None,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
    ) -> float:
        """E[func(X); lb ≤ X ≤ ub], divided by the probability of that range if `conditional`."""
        if func is None and lb is None and ub is None:
            return self.mean()
        function = func or float
        lower, upper = -math.inf if lb is None else lb, math.inf if ub is None else ub
        total = self.continuous_mass * expectations.expect(self.law, function, lower, upper)
        total += sum(mass * function(value) for value, mass in self.point_masses if lower <= value <= upper)
        return total / self.expect(lambda _: 1.0, lb, ub) if conditional else total

    def quadrature(self) -> tuple[Array, Array]:
        """Nodes and weights that integrate smooth functions against `pdf`."""
        nodes, weights = expectations.quadrature(self.law)
        return nodes, weights * self.continuous_mass

    def _moment(self, order: int, about: float) -> float:
        atoms = sum(mass * (value - about) ** order for value, mass in self.point_masses)
        return self.continuous_mass * expectations.moment(self.law, order, about) + atoms

    def _atom_mass(self, x: Any, side: int) -> Any:
        return sum(mass * (x >= value if side > 0 else x < value) for value, mass in self.point_masses)

    def _mass(self, x: Any, side: int, digits: int | None) -> Any:
        if digits is not None:
            return self._in_digits(
                digits, x, lambda law, x: self.continuous_mass * law.mass(x, side) + self._atom_mass(x, side)
            )
        x = as_floats(x)
        if not self.point_masses:
            return self.law.mass(x, side)
        whole = self.continuous_mass + sum(self.atoms.values())
        return (self.continuous_mass * self.law.mass(x, side) + self._atom_mass(x, side)) / whole

    def _log_mass(self, x: Any, side: int) -> Any:
        if not self.point_masses:
            return self.law.log_mass(x, side)
        with np.errstate(all="ignore"):
            continuous = math.log(self.continuous_mass) + self.law.log_mass(x, side)
            direct, other = (
                np.logaddexp(continuous, np.log(self._atom_mass(x, side))),
                self._mass(x, -side, None),
            )
            return np.where(other < 0.5, np.log1p(-other), direct)[()]

    def _quantile(self, p: Any, side: int) -> Any:
        if not self.point_masses:
            return self.law.quantile(p, side)
        values, masses = np.array(self.point_masses[::side]).T
        passed = np.append(0.0, masses.cumsum())
        starts = self.continuous_mass * self.law.mass(values, side) + passed[:-1]
        index = (starts + masses).searchsorted(p, "left" if side > 0 else "right")
        x = self.law.quantile(np.clip((p - passed[index]) / self.continuous_mass, 0, 1), side)
        x = np.where(p > np.append(starts, np.inf)[index], np.append(values, np.nan)[index], x)
        ends = self.support()[::side]
        return np.select([p == 0, p == 1, (p > 0) & (p < 1)], [*ends, x], np.nan)[()]

    @cached_property
    def _precise(self) -> dict[int, Precise]:
        return {}

    def _in_digits(self, digits: int, x: Any, evaluate: Callable[[Precise, Any], Any]) -> Any:
        if whole_number(digits, "digits", 1, MAX_DIGITS) not in self._precise:
            self._precise[digits] = Precise(self.law, digits)
        law = self._precise[digits]

        def one(point: Any) -> Any:
            with mpmath.workdps(law.working):
                value = evaluate(law, to_mpf(to_exact(point)))
            with mpmath.workdps(digits):
                return +value

        return np.frompyfunc(one, 1, 1)(np.asarray(x, dtype=object))

    # What it turns into

    def plot(self, data: Any = None, ax: Any = None, **style: Any) -> Any:
        """Draw the density, over a histogram of `data` if given, and return the axes."""
        from symlogdens.output.plots import plot_density

        return plot_density(self, data, ax, **style)

    def to_scipy(self) -> Any:
        """The same law as a distribution of `scipy.stats.make_distribution`."""
        from symlogdens.output.scipy_distribution import to_scipy

        return to_scipy(self)
