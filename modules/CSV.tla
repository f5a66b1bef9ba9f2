---- MODULE CSV ----
\* Names only: evaluating any of these is unsupported.
CSVWrite(template, values, file) == BuiltIn(TRUE)
CSVWriteRecord(record, separator, headers, file) == BuiltIn(TRUE)
CSVRead(columns, separator, file) == BuiltIn(TRUE)
CSVRecords(file) == BuiltIn(TRUE)
====
