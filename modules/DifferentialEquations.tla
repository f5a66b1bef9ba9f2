---- MODULE DifferentialEquations ----
\* Specs that use this are parsed; evaluating it is unsupported, as all arithmetic on real numbers is.
Integrate(equation, from, to, initial) == BuiltIn
====
