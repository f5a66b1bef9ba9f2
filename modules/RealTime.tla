---- MODULE RealTime ----
\* Both formulas need real numbers, so they are here for their names only.
EXTENDS Reals
VARIABLE now
RTBound(action, subscript, least, most) == \EE timer : TRUE
RTnow(subscript) == \EE timer : TRUE
====
