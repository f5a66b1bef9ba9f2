--------------------------- MODULE InsertionSort ---------------------------
(* Sorts every list of N small numbers. The algorithm has no labels, so    *)
(* the translation adds as few as it can.                                  *)
EXTENDS Naturals, TLC
CONSTANT N

(* --fair algorithm InsertionSort
variables list \in [1..N -> 1..3], next = 2, at = 0;
begin
  while next <= N do
    at := next;
    while at > 1 /\ list[at - 1] > list[at] do
      list[at - 1] := list[at] || list[at] := list[at - 1];
      at := at - 1;
    end while;
    next := next + 1;
  end while;
  assert \A i \in 2..N : list[i - 1] <= list[i];
end algorithm *)
=============================================================================
